import fc from "fast-check";
import { expect, test } from "vitest";
import { Chain } from "./chain.ts";
import { asciiJson } from "./format.ts";
import { chainKey } from "./key.ts";

const text = fc.string({ unit: "binary" });
const source = fc.record({
  origin: fc.constantFrom("doc:a", 'doc:"é"'),
  rule: fc.constant({ key: "doc:**" }),
  type: fc.constant("source"),
});
const decision = fc.record({
  version: fc.constant(1),
  conversation: fc.constantFrom("a", "b"),
  tool: text,
  lineage: fc.array(source, { maxLength: 3 }),
  callId: fc.option(text, { nil: undefined }),
  destinations: fc.array(text),
});

test("a line is the plain JSON of its decision, and its lineage can be put together again", () => {
  fc.assert(
    fc.property(fc.array(decision), (decisions) => {
      const chain = new Chain(chainKey());
      for (const [at, one] of decisions.entries()) {
        let line;
        chain.append(one, (written) => (line = written));
        const { chain: id, inherits, lineage: own, hash } = JSON.parse(line);
        const { version, lineage, ...fields } = one;
        const plain = { version, chain: id, sequence: at + 1, ...fields, inherits };
        expect(line).toBe(`${asciiJson({ ...plain, lineage: own, hash })}\n`);
        const earlier = decisions[inherits?.sequence - 1]?.lineage.slice(0, inherits.count) ?? [];
        expect([...earlier, ...own]).toEqual(lineage);
      }
    }),
  );
});
