import { expect, test } from "vitest";
import { Actions } from "../records/actions.ts";
import { memoryStore } from "../store/memory-store.ts";
import { DefinitionPins } from "./definitions.ts";

async function isHeldAfter(before, after) {
  const pins = new DefinitionPins(memoryStore(), new Actions([], [], undefined));
  await pins.review("s", [{ name: "t", ...before }]);
  return (await pins.review("s", [{ name: "t", ...after }])).held.length > 0;
}

test.each([
  ["required", (list) => ({ required: list }), false],
  ["an enum", (list) => ({ properties: { unit: { enum: list } } }), false],
  ["a list of types", (list) => ({ items: { type: list } }), false],
  ["anyOf", (list) => ({ anyOf: list.map((name) => ({ required: [name, ...list] })) }), false],
  ["required of `default`", (list) => ({ properties: { default: { required: list } } }), false],
  ["a default", (list) => ({ default: { required: list } }), true],
  ["a value in an enum", (list) => ({ enum: [{ required: list }] }), true],
  ["a tuple", (list) => ({ prefixItems: list.map((type) => ({ type })) }), true],
])("another order in %s is a change only if it has a meaning", async (_, schema, held) => {
  for (const field of ["inputSchema", "outputSchema"]) {
    const [before, after] = [schema(["a", "b"]), schema(["b", "a"])];
    expect(await isHeldAfter({ [field]: before }, { [field]: after })).toBe(held);
  }
});

test.each([[["a"]], [["a", "c"]], [["b", "a", "c"]]])("requiring %j is a change", async (list) => {
  const requiring = (required) => ({ inputSchema: { required } });
  expect(await isHeldAfter(requiring(["a", "b"]), requiring(list))).toBe(true);
});

test("a stored pin keeps its own order, and a hold for order alone ends", async () => {
  const store = memoryStore();
  const tool = (required) => ({ name: "t", inputSchema: { required } });
  const [accepted, offered] = [tool(["b", "a"]), tool(["a", "b"])];
  const to = JSON.stringify({ v: 1, server: "s", tool: "t", accepted, offered });
  await store.swap("definitions", '["s","t"]', { to });
  const pins = new DefinitionPins(store, new Actions([], [], undefined));
  expect(await pins.changed()).toHaveLength(1);
  expect([await pins.review("s", [offered]), await pins.changed()]).toEqual([{ held: [] }, []]);
});

test("entries with one name are pinned together, and a new one is held until accepted", async () => {
  const pins = new DefinitionPins(memoryStore(), new Actions([], [], undefined));
  const heldOf = async (...descriptions) => {
    const tools = descriptions.map((description) => ({ name: "t", description }));
    return (await pins.review("s", tools)).held;
  };
  expect([await heldOf("a", "b"), await heldOf("b", "a"), await heldOf("b")]).toEqual([[], [], []]);
  expect(await heldOf("a", "c", "b")).toEqual(["t"]);
  expect(JSON.stringify((await pins.changed())[0].offered)).toContain('"c"');
  await pins.accept("s", "t");
  expect([await heldOf("a", "c", "b"), await heldOf("d", "a")]).toEqual([[], ["t"]]);
});
