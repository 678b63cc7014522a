import { argumentsOf } from "@chaincaps/core/engine";
import { expect, test } from "vitest";
import { z } from "zod";
import { z as z3 } from "zod/v3";
import { tool } from "../office.test-helpers.ts";
import { parseCatalog, toolsOf } from "./catalog.ts";

const tools = [tool("lire_été", "path"), tool("send", "to")];
const json = (value) => JSON.stringify(value, null, 2);
const page = (id, list) => JSON.stringify({ jsonrpc: "2.0", id, result: { tools: list } });

const forms = {
  result: json({ tools }),
  array: json(tools),
  envelope: page(1, tools),
  "two pages, a line each": `${page(1, tools.slice(0, 1))}\r\n${page(2, tools.slice(1))}\r\n`,
  "an event stream": `event: message\ndata: ${page(1, tools)}\n\n`,
  "a byte-order mark": Buffer.from(`\ufeff${json(tools)}`),
  "UTF-16": Buffer.from(`\ufeff${json(tools)}`, "utf16le"),
  "UTF-16, big-endian": Buffer.from(`\ufeff${json(tools)}`, "utf16le").swap16(),
};

test.each(Object.entries(forms))("a catalog saved as %s loads", (_, content) => {
  expect(parseCatalog(content, { server: "s" })).toMatchObject(
    tools.map(({ name, inputSchema }) => ({ name, inputSchema, server: "s" })),
  );
});

test.each([
  ["", /c.json is not JSON/],
  ['{"tools": [', /c.json is not JSON/],
  ['{"error": {"code": -32601}}', /holds no list of tools/],
  ['[{"name": "a"}, {"description": "b"}]', /entry 2 is not a tool/],
  ['[{"name": "a", "inputSchema": "text"}]', /schema cannot be read/],
])("%j is refused", (content, message) => {
  expect(() => parseCatalog(content, { file: "c.json" })).toThrow(message);
});

const { inputSchema } = tool("send", "to, cc[]?");
const shape = (zod) => zod.object({ to: zod.string(), cc: zod.array(zod.string()).optional() });

test.each([
  ["Zod 4 in a list", [{ name: "send", schema: shape(z) }]],
  ["Zod 3 in a map", { send: { inputSchema: shape(z3) } }],
  ["a lazy wrapper", { send: { id: "other", inputSchema: () => ({ jsonSchema: inputSchema }) } }],
  ["OpenAI's form", [{ type: "function", function: { name: "send", parameters: inputSchema } }]],
  ["Anthropic's form", [{ name: "send", input_schema: inputSchema }]],
])("a registry with %s is read", (_, registry) => {
  const [only] = toolsOf(registry);
  expect(only.name).toBe("send");
  expect(argumentsOf(only)).toMatchObject([
    { path: "to", required: true, isList: false },
    { path: "cc", required: false, isList: true },
  ]);
});

test("references are followed, also in a circle", () => {
  const node = {
    type: "object",
    properties: { url: { type: "string" }, next: { $ref: "#/$defs/node" } },
  };
  const paths = argumentsOf({
    name: "t",
    inputSchema: { $ref: "#/$defs/node", $defs: { node } },
  }).map(({ path }) => path);
  expect(paths.slice(0, 4)).toEqual(["url", "next", "next.url", "next.next"]);
});
