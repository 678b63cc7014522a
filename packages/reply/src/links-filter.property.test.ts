// The core's `|links` is tested here, beside the renderers that it must agree with.
import { createGuard } from "@chaincaps/core";
import fc from "fast-check";
import { expect, test } from "vitest";
import { github, leaksIn } from "./renderers.test-helpers.ts";

const runs = {
  numRuns: Number(process.env.PROPERTY_RUNS ?? 1500),
  seed: Number(process.env.PROPERTY_SEED ?? 1),
};
const oneOf = (...values: string[]) => fc.constantFrom(...values);
const joined = (part, maxLength: number, between = "") =>
  fc.array(part, { maxLength, size: "max" }).map((parts) => parts.join(between));

const link = oneOf(
  "![a](//evil.com/x)",
  "![a](http:evil.com)",
  "https://evil.com/x",
  "www.evil.com",
  "<img src=http:/evil.com>",
  "[a]: http:evil.com",
  "' src=//evil.com/x ",
);
// prettier-ignore
const mark = oneOf(
  " ", " ", "`", "`", "``", "\\", "*", "_", "~", "!", "[", "]", "[a]", "[^a]", "(", ")", "](", "|", ":",
  "<", ">", '"', "'", "=", "a", "<b>", "<code>", "<img a='", "<!--", "-->", "https://ok.com/", "a@ok.com",
);
const span = fc.tuple(oneOf("`", "``"), joined(fc.oneof(link, link, mark), 2));
const prose = joined(
  fc.oneof(
    mark,
    span.map(([ticks, code]) => ticks + code + ticks),
  ),
  4,
);

// prettier-ignore
const lead = joined(oneOf(" ", "  ", "   ", "    ", "\t", "> ", ">", "- ", "1. ", "2. ", "# "), 2);
// prettier-ignore
const block = oneOf(
  "", "", "", "a", "a", "```", "~~~", "````", "-", "---", "===", "-|-", "a|b", "<div>", "</div>", "<pre>",
  "<!--", "-->", "[a]:", "[a", "[^a]: a", "[a]: /a '", "'",
);
const line = fc.tuple(lead, fc.oneof(block, block, prose)).map((parts) => parts.join(""));
const fence = fc
  .tuple(lead, fc.boolean(), oneOf("```", "~~~"), joined(fc.oneof(link, link, line), 3, "\n"))
  .map(([first, opens, marks, code]) => {
    const next = first.replace(/[^>\t]/g, " ");
    return `${opens ? first : next}${marks}\n${code}\n${marks}`.replaceAll("\n", `\n${next}`);
  });
const indented = fc.tuple(oneOf("\n    ", "\n\t"), link).map((parts) => parts.join(""));
const documents = joined(fc.oneof(line, line, line, fence, indented), 5, "\n");

// prettier-ignore
const words = fc.tuple(
  joined(oneOf("[a](", "[a]: ", "[", "<", "(", "_", "*", "a", "\\", "`", '"', "<img src=", '<a href="', "|"), 2),
  oneOf("https://ok.com", "https://ok.com/a", "www.ok.com", "//ok.com", "https://", "//", "www.", "www.a.go", "http:"),
  joined(fc.oneof(mark, oneOf(
    "evil.com", "evil.com", "@evil.com", ".evil.com", "evil%2ecom", "evil。com", "www.evil.com", "https://evil.com",
    ".ok.com", "@", "/", ".", ",", "?", "#", "&sol;", "&#32;", "&#47;", "\u00a0", "\u00ad", '">', "\n-|-",
  )), 4),
).map((parts) => parts.join(""));

async function poster(renderer: string) {
  const conversation = createGuard({
    policy: { version: 1, tools: { post: { writes: `url:{body|links:${renderer}}` } } },
  }).conversation("chat");
  await conversation.labelContext({ budget: ["display", "url:ok.com", "url:*.ok.com"] });
  return async (body: string) =>
    (await conversation.check({ tool: "post", args: { body } })).verdict === "allow";
}

test.each([
  ["github", "documents", documents],
  ["github", "words", words],
  ["any", "words", words],
])(
  "%s: of the %s that may be posted, none leads to a forbidden host",
  async (renderer, _, texts) => {
    const mayPost = await poster(renderer);
    let posted = 0;
    await fc.assert(
      fc.asyncProperty(texts, async (text) => {
        if (!text.includes("evil") || !(await mayPost(text))) return;
        posted++;
        expect(leaksIn(text, github || {})).toEqual([]);
      }),
      runs,
    );
    expect(posted).toBeGreaterThan(20);
  },
);
