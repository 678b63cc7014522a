import { afterEach, beforeEach, expect, test, vi } from "vitest";

vi.mock("node:async_hooks", () => {
  throw new Error("This runtime has no such module.");
});

const { getBuiltinModule } = process;

beforeEach(() => {
  vi.resetModules();
  Reflect.deleteProperty(globalThis, Symbol.for("chaincaps.ambient"));
  delete process.getBuiltinModule;
});

afterEach(() => {
  Object.assign(process, { getBuiltinModule });
  vi.unstubAllGlobals();
});

/** A guard from a core that is loaded afresh, and a call in which `work` runs. */
async function setUp() {
  const { createGuard } = await import("../mod.ts");
  const guard = createGuard({ policy: { version: 1, tools: { delegate: {} } } });
  const within = (work, id = "chat") => guard.join(id).run({ tool: "delegate", args: {} }, work);
  return { guard, within };
}

test("with no AsyncLocalStorage, a sub-agent is refused and plain calls work", async () => {
  const { guard, within } = await setUp();
  const refused = expect.objectContaining({ code: "unsupported" });
  const outcome = await within(async () => {
    expect(() => guard.join("helper")).toThrow(refused);
    expect(() => guard.join(undefined)).toThrow(refused);
    expect(() => guard.current()).toThrow(refused);
    const other = await guard.conversation("other").run({ tool: "delegate", args: {} }, () => 1);
    return [other.status, guard.join("chat").nested];
  });
  expect(outcome).toMatchObject({ status: "shown", result: ["shown", true] });
  expect(await within(() => "Done.", "helper")).toMatchObject({ status: "shown", result: "Done." });
});

test("a global AsyncLocalStorage is enough for a sub-agent to join", async () => {
  vi.stubGlobal("AsyncLocalStorage", getBuiltinModule("node:async_hooks").AsyncLocalStorage);
  const { guard, within } = await setUp();
  expect(await within(() => guard.join("helper").id)).toMatchObject({ result: "chat" });
});

test("a guard from a second copy of the core sees the first one's call", async () => {
  Object.assign(process, { getBuiltinModule });
  const { guard, within } = await setUp();
  vi.resetModules();
  const { createGuard } = await import("../mod.ts");
  const [shared, apart] = [guard.store, undefined].map((store) =>
    createGuard({ policy: { version: 1 }, store }),
  );
  const outcome = await within(() => {
    expect(() => apart.join("helper")).toThrow(/same store/);
    return shared.join("helper").id;
  });
  expect(outcome).toMatchObject({ result: "chat" });
});
