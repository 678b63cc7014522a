import { readFileSync, writeFileSync } from "node:fs";
import { policySchema } from "@chaincaps/core/engine";
import { packNames, packUrl } from "@chaincaps/packs";
import { toJsonSchema } from "@valibot/to-json-schema";
import { Ajv } from "ajv";
import { expect, test } from "vitest";
import { parse } from "yaml";

const file = new URL("../policy.schema.json", import.meta.url);
const { $schema, ...body } = toJsonSchema(policySchema);
const generated = { $schema, title: "ChainCaps policy", ...body };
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
