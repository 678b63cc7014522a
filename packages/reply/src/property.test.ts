import fc from "fast-check";
import { expect, test } from "vitest";
import { restricted, screens, setUp } from "./conversation.test-helpers.ts";
import { guardReply } from "./mod.ts";
import { leaksIn } from "./renderers.test-helpers.ts";

const links = [
  "![a](//evil.com/x)",
  "![a](http:evil.com)",
  "https://evil.com/x",
  "www.evil.com",
  "<img src=http:/evil.com>",
  "[a]: http:evil.com",
  "https://ok.com",
  "[b](https://ok.com/y)",
];
// prettier-ignore
const syntax = [
  " ", " ", "\n", "\n", "\n\n", "\r", "\r\n", "\t", "  ", "    ", "> ", "- ", "1. ", "# ", "|", "-|-",
  "`", "`", "``", "```", "\n```\n", "~~~", "\\", "*", "_", "!", "[", "]", "[a]", "![a]", "[^a]", "(", ")", "](",
  ":", "<", ">", '"', "'", "=", "@", ".", "/", "//", "a", "<div>", "</div>", "<pre>", "<code>", "<!--", "-->",
  "<img", " src=", "<a title=", "https", "&#58;", "&#47", "&period;", "evil", "evil.com", ".com", "ok.com",
];
const chunks = fc.array(
  fc.oneof({ arbitrary: fc.constantFrom(...syntax), weight: 5 }, fc.constantFrom(...links)),
  { maxLength: 14, size: "max" },
);
const runs = { numRuns: Number(process.env.PROPERTY_RUNS ?? 1000), seed: 1 };

function split(text: string, sizes: number[]): string[] {
  const parts = [];
  for (let at = 0; at < text.length; at += parts.at(-1).length) {
    parts.push(text.slice(at, at + sizes[parts.length % sizes.length]));
  }
  return parts;
}

test.each(["any", "markdown"])(
  "%s: no renderer reaches a forbidden host, at any moment of any chunking",
  async (renderer) => {
    const { conversation } = await restricted();
    let dangerous = 0;
    const sizes = fc.array(fc.integer({ min: 1, max: 12 }), { minLength: 1 });
    await fc.assert(
      fc.asyncProperty(chunks, sizes, async (parts, lengths) => {
        const text = parts.join("");
        if (dangerous < 100 && leaksIn(text).length > 0) dangerous++;
        const shown = await screens(conversation, split(text, lengths), { renderer });
        expect(shown.at(-1)).toBe(await guardReply(conversation, text, { renderer }));
        for (const screen of new Set(shown)) expect(leaksIn(screen), screen).toEqual([]);
      }),
      runs,
    );
    expect(dangerous).toBe(100);
  },
);

test("a conversation that may reach every URL has nothing changed", async () => {
  const { conversation } = setUp();
  await fc.assert(
    fc.asyncProperty(chunks, async (parts) => {
      expect((await screens(conversation, parts)).at(-1)).toBe(parts.join(""));
    }),
    runs,
  );
});
