import { readFileSync } from "node:fs";
import { memoryStore } from "@chaincaps/core";
import { expect, test } from "vitest";
import { loggedGuard } from "./guard.test-helpers.ts";
import { openTelemetry } from "./opentelemetry.ts";
import { telemetrySdk } from "./telemetry.test-helpers.ts";

const canary = "canary-5c1e";

/** A store that can say all that it holds. */
function inspectableStore() {
  const store = memoryStore();
  const spaces = new Set<string>();
  const swap = store.swap.bind(store);
  store.swap = (space, ...rest) => (spaces.add(space), swap(space, ...rest));
  async function contents() {
    const facts = await Promise.all((await store.conversations()).map((id) => store.read(id)));
    const records = await Promise.all(
      [...spaces].map(async (name) => [...(await store.list(name))]),
    );
    const labels = await store.findLabels({ keys: [], prefixes: [""] });
    return JSON.stringify([facts, records, [...labels]]).toLowerCase();
  }
  return { store, contents };
}

function setUp(mode = "enforce") {
  const sdk = telemetrySdk();
  const { store, contents } = inspectableStore();
  const logged = loggedGuard({ store, mode, onDecision: [openTelemetry(sdk)] });
  async function emitted() {
    const spans = sdk.spans().map((span) => [span.name, span.attributes, span.events, span.status]);
    const text = readFileSync(logged.path, "utf8") + JSON.stringify([spans, await sdk.metrics()]);
    return text.toLowerCase();
  }
  return { ...logged, contents, emitted };
}

const fail = () => Promise.reject(new Error(canary));

test.each(["enforce", "shadow"])(
  "no payload is logged, traced or stored in %s mode",
  async (mode) => {
    const { guard, run, emitted, contents, decisions } = setUp(mode);
    const chat = guard.conversation("c");
    await chat.beginTurn([{ role: "user", text: `Please use ${canary}.` }]);
    await run(
      "c",
      "fetch",
      { url: `https://web.example/page?q=${canary}#${canary}` },
      () => canary,
    );
    await run("c", "fetch", { url: `https://ann:${canary}@web.example/?${canary}` });
    await run("c", "fetch", { url: `not a url ${canary}` });
    await run("c", "read", { name: "team/a", note: canary }, () => ({ [canary]: canary }));
    await expect(run("c", "read", { name: "team/b" }, fail)).rejects.toThrow(canary);
    await run("c", "save", { name: "note", text: canary });
    await run("c", "fetch", { url: `https://out.example/?leak=${canary}` });
    await run("c", "send", { to: `"${canary}" <eve@out.example>`, body: canary });
    await run("c", "send", { to: `ann@corp.example\n${canary}` });
    await run("c", "send", { to: { [canary]: canary } });
    await run("c", "unheard_of", { [canary]: canary });
    await chat.checkLink(`https://out.example/pixel.png?${canary}`);
    await chat.labelContext({ origins: [`url:https://web.example/?${canary}`], text: canary });

    expect(decisions.length).toBeGreaterThanOrEqual(12);
    expect(await emitted()).toContain("web.example/page");
    expect(await emitted()).not.toContain(canary);
    expect(await contents()).toContain("web.example");
    expect(await contents()).not.toContain(canary);
  },
);

test.each([
  { allow: true, scope: "once" },
  { allow: true, scope: "conversation" },
  { allow: false },
])("an approval holds the arguments only until it is settled with %j", async (answer) => {
  const { guard, run, emitted, contents } = setUp();
  const chat = guard.conversation("c");
  const call = { tool: "send", args: { to: "ann@corp.example", body: canary } };
  await run("c", "read", { name: "hr/pay" });
  const { request } = await chat.admit(call, { pause: true });
  expect(await contents()).toContain(canary);
  await guard.approvals.answer(request.id, answer);
  expect(await contents()).not.toContain(canary);
  let runs = 0;
  await chat.run(call, () => runs++);
  expect(runs).toBe(Number(answer.allow));
  expect((await emitted()) + (await contents())).not.toContain(canary);
});

test("a sealed value is in the store alone, and goes with its conversation", async () => {
  const { guard, run, emitted, contents } = setUp();
  const { handle } = await run("c", "read", { name: "vault/key" }, () => canary);
  let sent;
  await run("c", "send", { to: "ann@corp.example", body: handle }, (args) => (sent = args.body));
  expect(sent).toBe(canary);
  expect(await emitted()).not.toContain(canary);
  expect(await contents()).toContain(canary);
  await guard.conversation("c").reset();
  expect(await contents()).not.toContain(canary);
});
