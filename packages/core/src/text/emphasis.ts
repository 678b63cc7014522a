const wide = String.raw`\u3000-\u303f\uff01-\uff0f\uff1a-\uff1f\p{Script=Han}\p{Script=Hiragana}\p{Script=Katakana}`;
const opens = new RegExp(String.raw`(?<=(?:^|[\s${wide}])[([{"'“‘«|]{0,4})[*_~]+(?=\S)`, "uy");
const closes = new RegExp(
  String.raw`(?<=\S)[*_~]+(?:['’]s)?(?:[)\]}"'”’».,;:!?|]{0,8}(?:$|[\s—${wide}])|\]\()`,
  "uy",
);

function matches(pattern: RegExp, text: string, at: number): boolean {
  pattern.lastIndex = at;
  return pattern.test(text);
}

/**
 * A text without Markdown's marks of emphasis. Only a pair counts, on one line and at the edges of
 * words: a mark alone is part of its word, as in `_dmarc.corp.example` or `****1234`.
 */
export function withoutEmphasis(text: string): string {
  const paired: number[] = [];
  let open: number[] = [];
  for (const { 0: run, index } of text.matchAll(/[*_~]+|\n/g)) {
    if (run === "\n") open = [];
    if (run === "\n" || run.length > 6) continue;
    const marks = Array.from(run, (_, at) => index + at);
    const before = paired.length;
    for (const mark of matches(closes, text, index) ? marks : []) {
      if (text[open.at(-1) ?? -1] === text[mark]) paired.push(mark, ...open.splice(-1));
    }
    if (paired.length === before && matches(opens, text, index)) open.push(...marks);
  }
  paired.sort((one, other) => one - other);
  return [-1, ...paired].map((mark, at) => text.slice(mark + 1, paired[at])).join("");
}
