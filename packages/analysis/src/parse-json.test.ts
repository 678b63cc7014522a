import { expect, test } from "vitest";
import { parseCases, parseCatalog } from "./mod.ts";

test("refuses deep lists of tools and deep cases, by their place", () => {
  const deep = "[".repeat(20_000) + "]".repeat(20_000);
  const tools = `[{"name": "a", "inputSchema": {"default": ${deep}}}]`;
  expect(() => parseCatalog(tools, { file: "t.json" })).toThrow("t.json: it nests more than");
  const cases = `{"id": 1, "steps": []}\n{"id": 2, "steps": [{"tool": "a", "args": ${deep}}]}`;
  expect(() => parseCases(cases, "c.jsonl")).toThrow("c.jsonl:2: it nests more than");
});
