import { posix } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { setUp } from "../guard.test-helpers.ts";

const oneOf = fc.constantFrom;

test("a relative path is where Node would resolve it, and where it would join it", async () => {
  const tools = { add: { writes: "file:{path|in:folder}" } };
  const { conversation } = setUp({ tools }, { files: false });
  const path = fc.array(oneOf("a", "b", "..", "."), { minLength: 1 }).map((all) => all.join("/"));
  await fc.assert(
    fc.asyncProperty(path, oneOf("", "/"), path, async (base, start, rest) => {
      const args = { folder: `/${base}`, path: start + rest };
      const { destinations } = await conversation.check({ tool: "add", args });
      const expected = [posix.resolve, posix.join].map((how) => how(args.folder, args.path));
      expect(new Set(destinations)).toEqual(new Set(expected.map((one) => `file:${one}`)));
    }),
    { seed: 3 },
  );
});

test.each([
  ["phone", ["+14155550100", "+14155550101", "14155550100", "5550100"]],
  ["iban", ["DE89370400440532013000", "GB29NWBK60161331926819", "DE8937040044"]],
])("under any spacing, a %s is named exactly if its characters agree", async (option, numbers) => {
  const { open } = setUp({
    kinds: { to: { [option]: true } },
    sources: { prompt: "to:$named" },
    tools: { send: { writes: "to:{to}" } },
  });
  const gaps = fc.array(oneOf("", "", " ", "-", "\u00a0"), { minLength: 22, maxLength: 22 });
  const spaced = (number, its) => number.replace(/(?<=.{4})./g, (char, at) => its[at] + char);
  const number = oneOf(...numbers);
  let count = 0;
  await fc.assert(
    fc.asyncProperty(
      oneOf(...numbers.slice(0, 2)),
      gaps,
      number,
      gaps,
      async (said, a, sent, b) => {
        const { call, conversation } = open(`chat ${count++}`);
        await conversation.addUserMessage(`Send it to ${spaced(said, a)} by Friday.`);
        const expected = said === sent ? "ran" : "budget-exceeded";
        expect(await call("send", { to: spaced(sent, b) })).toBe(expected);
      },
    ),
    { seed: 4, numRuns: 200 },
  );
});
