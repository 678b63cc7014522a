import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { folder, setUp, tools } from "../guard.test-helpers.ts";
import { definePolicy } from "../mod.ts";
import { rejudge } from "./rejudge.ts";

const hr = ["query", { table: "hr" }];
const web = ["query", { table: "web" }];
const mail = (to) => ["mail", { to }];
const [ann, eve] = [mail("ann@corp.example"), mail("eve@out.example")];
const corp = ["display", "email:*@corp.example"];

/** The log of a real run. A step is a call, or a function of the conversation and the last outcome. */
async function logOf(policy, steps, options = {}) {
  const { run, conversation, decisions } = setUp(policy, options);
  let last;
  for (const step of steps) {
    const call = typeof step === "function" ? await step(conversation, last) : step;
    if (call) last = await run(...call);
  }
  return JSON.parse(JSON.stringify(decisions));
}

const again = (log, policy) => [
  ...rejudge(log, definePolicy({ version: 1, ...policy, tools: { ...tools, ...policy.tools } })),
];
const verdicts = (list) => list.map(({ verdict }) => verdict);
const ofCalls = (list) => list.filter((one) => (one.decision ?? one).phase === "call");

describe.each(["enforce", "shadow"])("a log in %s mode", (mode) => {
  const unchanged = {
    "a destination that the user named": () => [
      { sources: { "db:*": ["display", "email:$named"] } },
      [(chat) => chat.addUserMessage("Tell eve@out.example"), hr, eve, ann],
    ],
    "a variable": () => [{ sources: { "db:*": ["display", "email:${me}"] } }, [hr, ann, eve]],
    "an exec ceiling that asks": () => [
      { tools: { mail: { writes: "email:{to}", exec: { allow: corp, ask: "email:*" } } } },
      [eve, ann],
    ],
    "a digested kind": () => [
      {
        kinds: { pin: { digest: true } },
        sources: { "db:*": ["display", "pin:1234"] },
        tools: { set: { writes: "pin:{pin}" } },
      },
      [hr, ["set", { pin: "1234" }], ["set", { pin: "1" }]],
    ],
    "a folder without the files that a rule names": () => {
      const root = folder({ "a.md": "" });
      const sources = { [`file:${root}/**`]: corp, "file:**/.env": [] };
      return [{ sources }, [["grep", { dir: root }], ann, eve]];
    },
    "a rule that goes through a link": () => {
      const root = folder({ "real/a.md": "", link: "-> real" });
      const steps = [["read", { path: join(root, "real/a.md") }], ann];
      return [{ sources: { [`file:${root}/link/**`]: corp } }, steps];
    },
    "a labelled file that is edited in place": () => {
      const path = join(folder(), "a.md");
      const sources = { "db:hr": ["display", `file:${path}`], "file:**": "*" };
      return [
        { sources },
        [hr, ["write", { path }], (chat) => chat.reset(), ["edit", { path }], eve],
      ];
    },
    "a sealed value that no model may see": () => [
      { sources: { "db:hr": { allow: "email:*@corp.example", seal: true } } },
      [hr, (_, { handle }) => ["mail", { to: "ann@corp.example", body: handle }], eve],
    ],
    "a budget that the application gave": () => [
      {},
      [(chat) => chat.labelContext({ budget: corp }), ann, eve],
    ],
    "an origin that only the result names": () => [
      {
        sources: { "doc:*": corp },
        tools: { share: { reads: "doc:{result.id}", writes: "email:{to}" } },
      },
      [["share", { to: "eve@out.example" }]],
    ],
    "a remote server's own data": () => [
      { servers: { crm: { remote: true } } },
      [[...hr, "ok", { server: "crm" }]],
    ],
  };

  test.each(Object.keys(unchanged))("keeps its verdicts under its own policy: %s", async (name) => {
    const [policy, steps] = unchanged[name]();
    const log = await logOf(policy, steps, { mode, vars: { me: "ann@corp.example" } });
    expect(log).not.toEqual([]);
    expect(verdicts(again(log, policy))).toEqual(verdicts(log));
  });

  test("gets the verdicts of a real run under each other policy", async () => {
    const budgets = [[], "display", corp, { allow: "display", ask: "email:*" }, "*"];
    const policies = budgets.flatMap((first) =>
      [[], corp, "*"].map((second) => ({ sources: { "db:hr": first, "db:web": second } })),
    );
    const steps = [eve, web, ann, eve, hr, ann, eve];
    const logs = await Promise.all(policies.map((policy) => logOf(policy, steps, { mode })));
    for (const log of logs) {
      for (const [at, policy] of policies.entries()) {
        const judged = ofCalls(again(log, policy));
        expect(verdicts(judged)).toEqual(verdicts(ofCalls(logs[at])));
        expect(judged.every(({ certain }) => certain)).toBe(true);
      }
    }
  });

  test("that starts in mid-conversation is judged by the lineage", async () => {
    const log = (await logOf({ sources: { "db:*": corp } }, [hr, ann, eve], { mode })).slice(1);
    expect(verdicts(again(log, { sources: { "db:*": corp } }))).toEqual(["allow", "deny"]);
    expect(verdicts(again(log, {}))).toEqual(["deny", "deny"]);
  });

  test("forgets what was read before a reset", async () => {
    const log = await logOf({}, [hr, eve, (chat) => chat.reset(), eve], { mode });
    expect(verdicts(again(log, { sources: { "db:*": corp } }))).toEqual(["allow", "deny", "allow"]);
  });

  test("cannot tell what the user named, and says so", async () => {
    const log = await logOf({ sources: { "db:*": "*" } }, [hr, eve], { mode });
    expect(again(log, { sources: { "db:*": ["display", "email:$named"] } })).toMatchObject([
      { verdict: "allow", certain: true },
      { verdict: "allow", certain: false },
    ]);
  });
});

test("a budget that an exec ceiling names is judged too", async () => {
  const policy = (team) => ({
    budgets: { team },
    tools: { mail: { writes: "email:{to}", exec: "team" } },
  });
  const log = await logOf(policy(corp), [ann, eve]);
  expect(verdicts(again(log, policy("email:*@out.example")))).toEqual(["deny", "allow"]);
});

test("a source that would be sealed no longer narrows the conversation", async () => {
  const log = await logOf({ sources: { "db:*": corp } }, [hr, eve]);
  const sealing = { sources: { "db:*": { allow: corp, seal: true } } };
  expect(verdicts(again(log, sealing))).toEqual(["allow", "allow"]);
});

const judged = (log, policy) =>
  ofCalls(again(log, policy)).map(({ verdict, certain }) => verdict + (certain ? "" : "?"));

test("a call past a cap is sure to ask only while the count agrees", async () => {
  const capped = (cap) => ({ tools: { mail: { writes: "email:{to}", cap } } });
  const log = await logOf(capped(2), [ann, ann, ann]);
  expect(judged(log, capped(2))).toEqual(["allow", "allow", "ask"]);
  expect(judged(log, capped(undefined))).toEqual(["allow", "allow", "allow"]);
  expect(judged(log, capped(5))).toEqual(["allow", "allow", "ask?"]);
  expect(judged(log, capped(1))).toEqual(["allow", "allow?", "ask"]);
  expect(judged(log, { ...capped(2), sources: { prompt: "display" } })).toEqual(
    Array(3).fill("deny"),
  );
});

test("an argument in doubt is judged again as its region", async () => {
  const policy = (to) => ({
    sources: { "db:*": ["display", to] },
    tools: { get: { writes: "url:{url}" } },
  });
  const log = await logOf(policy("url:git.example/a/**"), [
    hr,
    ["get", { url: "https://git.example/a/b%2Fc" }],
  ]);
  expect(log.at(-1).code).toBe("ambiguous-argument");
  expect(judged(log, policy("url:git.example/a/**"))).toEqual(["allow", "deny"]);
  expect(judged(log, policy("url:git.example"))).toEqual(["allow", "allow"]);
});

test("$linked may serve only a tool with a cap", async () => {
  const policy = (to, cap?) => ({
    sources: { "db:*": ["display", to] },
    tools: { get: { writes: "url:{url}", cap } },
  });
  const log = await logOf(policy("url:*"), [hr, ["get", { url: "https://a.example/" }]]);
  expect(judged(log, policy("url:$linked", 9))).toEqual(["allow", "allow?"]);
  expect(judged(log, policy("url:$linked"))).toEqual(["allow", "deny"]);
});

test("a verdict that rests on a condition is not certain under another policy", async () => {
  const policy = (over) => ({
    sources: { "db:*": "display" },
    tools: { pay: { writes: { scope: "large:x", when: { sum: { over } } } } },
  });
  const pay = (sum) => ["pay", { sum }];
  const log = await logOf(policy(100), [pay(150), hr, pay(50), pay(150)]);
  expect(judged(log, policy(200))).toEqual(["allow", "allow", "allow?", "deny?"]);
});

test("a recorded reset ends what a conversation would have read, unless it failed", async () => {
  const before = { sources: { "db:*": [] } };
  const log = await logOf(before, [hr, (chat) => chat.reset(), eve]);
  const reset = { action: "reset", conversation: "one", id: "r" };
  const failed = { ...reset, id: "f", outcome: "failed", follows: "r" };
  const after = (...actions) =>
    verdicts(again(log.toSpliced(1, 0, ...actions), { sources: { "db:*": corp } }));
  expect([after(reset), after(reset, failed)]).toEqual([
    ["allow", "allow"],
    ["allow", "deny"],
  ]);
});

test("a denial does not turn into an allow because the log has lost its source", async () => {
  const policy = { sources: { "db:*": corp } };
  const [, denial] = await logOf(policy, [hr, eve]);
  expect(again([{ ...denial, lineage: [], lostSources: 1 }], policy)).toMatchObject([
    { verdict: "deny", certain: false },
  ]);
});
