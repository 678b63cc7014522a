/** The lower-case words of a name in any spelling: `API-postPage_v2` has api, post, page and v2. */
export function wordsOf(name: string): string[] {
  return name
    .normalize("NFKC")
    .replace(/(\p{Ll}|\p{N})(\p{Lu})/gu, "$1 $2")
    .replace(/(\p{Lu})(\p{Lu}\p{Ll}{2})/gu, "$1 $2")
    .toLowerCase()
    .split(/[^\p{L}\p{N}]+/u)
    .filter(Boolean);
}

export function wordSet(text: string): ReadonlySet<string> {
  return new Set(text.trim().split(/\s+/));
}

/** `entries` is `entry`, and `sends` is `send`. */
export function withoutS(word: string): string {
  if (/(ss|us|is|news)$/.test(word) || word.length < 4) return word;
  return word.replace(/ies$/, "y").replace(/(?<=ss|sh|ch|x)es$|s$/, "");
}
