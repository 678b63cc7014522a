import { expect, test } from "vitest";
import { recording } from "../decisions.test-helpers.ts";
import { describeState, drawLineage, lineageGraph, traceCalls } from "./mod.ts";

function edgesOf(decisions) {
  const { nodes, edges } = lineageGraph(traceCalls(decisions));
  const name = (id) => nodes.find((node) => node.id === id).name;
  return edges.map(({ from, to, tone, cut }) =>
    [name(from), cut ? "x" : ">", name(to), tone === "bad" && "!"].filter(Boolean).join(" "),
  );
}

const statesOf = (decisions) => traceCalls(decisions).map((call) => describeState(call).text);

test("the records of a call fold into one", async () => {
  const { decisions, run, askAndAnswer } = recording();
  await run("ticket", {});
  await run("read", { name: "vault/key" });
  await run("read", { name: "hr/pay" });
  await askAndAnswer("a@corp.example", true);
  await run("send", { to: "b@corp.example" });
  await run("send", { to: "eve@out.example" });
  expect(statesOf(decisions)).toEqual([
    "result withheld",
    "sealed",
    "allowed",
    "approved",
    "needs approval",
    "blocked",
  ]);
});

test("a refusal joins its request", async () => {
  const { guard, decisions, run } = recording();
  await run("read", { name: "hr/pay" });
  const call = { id: "call-1", tool: "send", args: { to: "a@corp.example" } };
  const { request } = await guard.conversation("chat").admit(call, { pause: true });
  await guard.approvals.answer(request.id, { allow: false });
  await guard.conversation("chat").admit(call, { pause: true });
  expect(statesOf(decisions)).toEqual(["allowed", "refused"]);
  expect(edgesOf(decisions).at(-1)).toBe("send x email:a@corp.example !");
});

test("only the way from the forbidding source is marked, and no read feeds an earlier call", async () => {
  const { decisions, run } = recording();
  await run("send", { to: "first@out.example" });
  for (const name of ["open/a", "hr/pay", "open/b"]) await run("read", { name });
  await run("send", { to: "eve@out.example" });
  expect(edgesOf(decisions)).toEqual([
    "send > email:first@out.example",
    "doc:open/a > read",
    "read > read",
    "doc:hr/pay > read !",
    "read > read !",
    "doc:open/b > read",
    "read > send !",
    "send x email:eve@out.example !",
  ]);
});

test("what the model never saw, or saw before a reset, feeds nothing", async () => {
  const { guard, decisions, run } = recording();
  await run("read", { name: "hr/pay" });
  await guard.conversation("chat").reset();
  await run("read", { name: "vault/key" });
  await run("send", { to: "eve@out.example" });
  expect(edgesOf(decisions)).toEqual([
    "doc:hr/pay > read",
    "doc:vault/key > read",
    "send > email:eve@out.example",
  ]);
});

test("a source whose read is not in the log still shows", async () => {
  const { decisions, run } = recording();
  await run("read", { name: "hr/pay" });
  await run("send", { to: "eve@out.example" });
  expect(edgesOf(decisions.slice(1))).toEqual([
    "doc:hr/pay > send !",
    "send x email:eve@out.example !",
  ]);
});

test("in shadow mode nothing is drawn as cut off", async () => {
  const { decisions, run } = recording({ mode: "shadow" });
  await run("read", { name: "hr/pay" });
  await run("send", { to: "eve@out.example" });
  expect(statesOf(decisions)).toEqual(["allowed", "would block"]);
  expect(edgesOf(decisions).at(-1)).toBe("send > email:eve@out.example !");
});

test("a long conversation keeps its denial and the read behind it", async () => {
  const { decisions, run } = recording();
  for (let index = 0; index < 300; index++) {
    await run("read", { name: index === 200 ? "hr/pay" : `open/${index}` });
  }
  await run("send", { to: "eve@out.example" });
  const graph = lineageGraph(traceCalls(decisions));
  expect(graph.omitted).toBe(277);
  expect(edgesOf(decisions).filter((edge) => edge.endsWith("!"))).toEqual([
    "doc:hr/pay > read !",
    "read > send !",
    "send x email:eve@out.example !",
  ]);
  expect(JSON.stringify(drawLineage(graph))).not.toMatch(/NaN|null|undefined/);
});

test("a long name keeps both ends, and is whole in its tooltip", async () => {
  const { decisions, run } = recording();
  const name = `open/${"表".repeat(80)}.csv`;
  await run("read", { name });
  const drawn = JSON.stringify(drawLineage(lineageGraph(traceCalls(decisions))));
  expect(drawn).toContain(`"source: doc:${name}"`);
  expect(drawn).toMatch(/"doc:open\/表{1,8}…表{1,8}\.csv"/);
});

test("a read that was refused shows its source", async () => {
  const { decisions, run } = recording();
  await run("read", { name: "keys/root" });
  expect(edgesOf(decisions)).toEqual(["doc:keys/root > read !"]);
});

test("in a long conversation too, a read from before a reset is not blamed", async () => {
  const { guard, decisions, run } = recording();
  await run("read", { name: "hr/pay" });
  await guard.conversation("chat").reset();
  for (let index = 0; index < 40; index++) await run("read", { name: `open/${index}` });
  await run("read", { name: "hr/pay" });
  await run("send", { to: "eve@out.example" });
  const { edges } = lineageGraph(traceCalls(decisions));
  const blamed = edges.filter(({ to }) => to === `call ${decisions.at(-1).id}`);
  expect(blamed.map(({ from }) => from)).toEqual([`call ${decisions.at(-2).id}`]);
});
