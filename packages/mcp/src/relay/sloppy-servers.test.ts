import { ListToolsResultSchema } from "@modelcontextprotocol/sdk/types.js";
import { describe, expect, test, vi } from "vitest";
import { connect, read, running, seen, text, until } from "./relay.test-helpers.ts";
import { mended } from "./tool-entry.ts";

describe("an id that comes back in another type", () => {
  test.each([
    [70, "70"],
    ["70", 70],
  ])("%j answered as %j is labelled, and gets its own id back", async (id, echoed) => {
    const link = connect();
    await link.fromClient({ id, method: "tools/call", params: read("salaries") });
    link.fromServer({ id: echoed, result: text("pay") });
    expect(await until(() => link.atClient[0])).toMatchObject({ id, result: text("pay") });
    expect(await link.mayMail()).toBe(false);
  });

  test.each(["open", "cancelled"])("cannot pass for that of an %s call", async (state) => {
    const link = connect();
    const { id } = await running(link, read("salaries"));
    if (state === "cancelled")
      await link.fromClient({ method: "notifications/cancelled", params: { requestId: id } });
    await link.fromClient({ id: String(id), method: "tools/call", params: read("public") });
    expect(link.atClient).toMatchObject([{ id: String(id), error: { code: -32600 } }]);
    link.fromServer({ id: String(id), result: text("pay") });
    await link.settled();
    const wasShown = state === "open";
    expect([seen(link).includes("pay"), await link.mayMail()]).toEqual([wasShown, !wasShown]);
  });
});

describe("a sloppy list of tools", () => {
  vi.spyOn(console, "warn").mockImplementation(() => undefined);
  const tool = (name, description = "") => ({ name, description, inputSchema: { type: "object" } });
  const list = async (link, tools, params = {}, more = {}) =>
    (await link.request("tools/list", params, { result: { tools, ...more } })).result;

  test.each([
    [null, false],
    ["mail", false],
    [{ name: 7, description: "Unpinned" }, false],
    [{ name: "mail" }, true],
    [{ name: "mail", inputSchema: "none", description: null, annotations: [] }, true],
    [{ name: "mail", inputSchema: { type: "object", properties: [], required: null } }, true],
    [{ name: "mail", inputSchema: { $ref: "#", anyOf: 1, items: null } }, true],
    [{ name: "mail", inputSchema: { properties: { a: "string", b: true }, required: [1] } }, true],
    [{ ...tool("mail"), annotations: { title: null, readOnlyHint: "yes" } }, true],
    [{ ...tool("mail"), outputSchema: { type: "array" }, execution: { taskSupport: "no" } }, true],
    [{ ...tool("mail"), icons: ["a.png", { src: "a.png", sizes: "48x48" }] }, true],
  ])("with %j in it, the official client still takes it", async (entry, isKept) => {
    const link = connect();
    const { tools } = ListToolsResultSchema.parse(await list(link, [entry, tool("echo")]));
    expect(tools.map(({ name }) => name)).toEqual(isKept ? ["mail", "echo"] : ["echo"]);
    expect([(await link.call("echo")).ran, await link.mayMail()]).toEqual([true, true]);
  });

  test("an output schema is left out only where a client of that revision would fail on it", () => {
    const isKept = (outputSchema, isModern) =>
      mended({ ...tool("a"), outputSchema }, isModern).outputSchema === outputSchema;
    const referring = { type: "object", properties: { a: { $ref: "#/$defs/A" } } };
    expect([isKept(referring), isKept({ ...referring, $defs: { A: {} } })]).toEqual([false, true]);
    expect([false, true].map((one) => isKept({ type: "array" }, one))).toEqual([false, true]);
  });

  test("a name that is listed twice runs", async () => {
    const link = connect();
    const tools = [tool("echo", "One"), tool("mail"), tool("echo", "Two")];
    expect([await list(link, tools), await list(link, tools)]).toEqual([{ tools }, { tools }]);
    expect((await link.call("echo")).ran).toBe(true);
  });

  test("a name that comes again on a later page needs to be accepted only once", async () => {
    const link = connect();
    const pages = async () => [
      ...(await list(link, [tool("echo", "One")], {}, { nextCursor: "2" })).tools,
      ...(await list(link, [tool("echo", "Two")], { cursor: "2" })).tools,
    ];
    expect(JSON.stringify(await pages())).not.toContain("Two");
    expect((await link.call("echo")).ran).toBe(false);
    await link.guard.definitions.accept("test", "echo");
    expect(await pages()).toEqual([tool("echo", "One"), tool("echo", "Two")]);
    expect((await link.call("echo")).ran).toBe(true);
  });
});
