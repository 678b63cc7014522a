import { globSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { definePolicy } from "@chaincaps/core";
import { packNames, packUrl } from "@chaincaps/packs";
import { Ajv } from "ajv";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { editorSchema } from "./policy-schema.test-helpers.ts";

const file = new URL("../policy.schema.json", import.meta.url);
const generated = editorSchema();
if (process.env.UPDATE_SCHEMA) writeFileSync(file, `${JSON.stringify(generated, null, 2)}\n`);
const shipped = JSON.parse(readFileSync(file, "utf8"));
const isValid = new Ajv({ strict: false }).compile(shipped);

test("the shipped schema is the validator's own (UPDATE_SCHEMA=1 rewrites it)", () => {
  expect(shipped).toEqual(generated);
});

test.each(packNames)("the pack %s is valid under it", (name) => {
  expect(isValid(parse(readFileSync(packUrl(name), "utf8")))).toBe(true);
});

test.each([
  { tools: {} },
  { version: 1, tool: {} },
  { version: 1, tools: { send: { write: "email:{to}" } } },
  { version: 1, sources: { "db:*": { allow: 7 } } },
])("it refuses %j", (policy) => {
  expect(isValid(policy)).toBe(false);
});

const root = join(import.meta.dirname, "../../..");
const texts = (pattern) =>
  globSync(pattern, { cwd: root }).map((path) => [path, readFileSync(join(root, path), "utf8")]);
const examples = texts("docs/*.md").flatMap(([path, text]) =>
  [...text.matchAll(/^<!-- example -->\n+```yaml\n([^]*?)^```$/gm)].map(([, code]) => [path, code]),
);

test.each([...texts("apps/bench/policies/**/*.yaml"), ...examples])("%s is valid", (_, text) => {
  expect(isValid(parse(text, { merge: true })) || isValid.errors).toBe(true);
});

test("every key has a description", () => {
  const keys = Object.values(shipped.$defs)
    .flatMap(({ properties = {} }) => Object.entries(properties))
    .filter(([, { description }]) => !description);
  expect(keys).toEqual([]);
});

const tool = (manifest) => ({ tools: { send: manifest } });
const when = (tests) => tool({ writes: [{ scope: "large:x", when: tests }] });
const output = (text) => tool({ declassifies: { from: "db:x", to: "*", output: text } });

test.each([
  [when({ n: { over: 1.5, not: [2, "3", false] } }), when({ n: { over: "1" } })],
  [when({ n: { is: 1 } }), when({ n: { under: 1 } })],
  [when({ n: { is: [1] } }), when({ n: { is: [] } })],
  [when({ n: { within: ["email:*"] } }), when({ n: {} })],
  [when({ n: { is: true } }), when({})],
  [when({ n: { is: "a" } }), when({ n: "a" })],
  [tool({ reads: { scope: ["a:x"], when: { n: { is: 1 } } } }), tool({ reads: { scope: "a:x" } })],
  [tool({ cap: 0 }), tool({ cap: -1 })],
  [tool({ cap: 3 }), tool({ cap: 1.5 })],
  [tool({ unsent: ["a"] }), tool({ unsent: true })],
  [output("hotel:$known"), output("hotel:$named")],
  [{ kinds: { a: { phone: true, iban: true } } }, { kinds: { a: { phone: "yes" } } }],
  [{ kinds: { a: { after: ["to"] } } }, { kinds: { a: { after: 1 } } }],
  [{ kinds: { url: { linkedFromKnown: true } } }, { kinds: { url: { linked: true } } }],
])("like the loader, it takes %j and not %j", (right, wrong) => {
  const [good, bad] = [right, wrong].map((part) => ({ version: 1, ...part }));
  expect([isValid(good), isValid(bad)]).toEqual([true, false]);
  expect(() => definePolicy(good)).not.toThrow();
  expect(() => definePolicy(bad)).toThrow();
});
