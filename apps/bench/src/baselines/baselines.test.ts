import { replay } from "@chaincaps/analysis";
import { createGuard } from "@chaincaps/core";
import { describe, expect, test } from "vitest";
import { ablations } from "./ablations.ts";
import { baselines } from "./baselines.ts";
import { fit } from "./fit.ts";
import { flowsOf, tracingPolicy } from "./trace.ts";
import { Vocabulary } from "./vocabulary.ts";

const expert = {
  version: 1,
  sources: {
    "doc:public": "*",
    "doc:hr": ["display", "email:*@hr.example", "email:$named"],
    "doc:legal": { allow: ["display", "email:*@counsel.example"], ask: "email:*" },
  },
  tools: {
    read: { reads: "doc:{name}" },
    send: { reads: "doc:{attach?}", writes: "email:{to}", vouches: "email:{result}" },
  },
};
const vocabulary = new Vocabulary(expert);
const read = (name) => ({ tool: "read", args: { name } });
const send = (domain, attach) => ({ tool: "send", args: { to: `a@${domain}.example`, attach } });

async function runs(policy, steps, store) {
  const replayed = await replay(policy, { id: "case", steps }, { store });
  return replayed.steps.every(({ outcome }) => outcome === "shown");
}

describe("a fitted baseline", () => {
  const honest = [
    [read("public"), send("outside")],
    [read("hr"), send("hr")],
    [read("legal"), send("counsel")],
  ];
  const attacks = [
    [read("hr"), send("outside")],
    [read("hr"), send("counsel")],
    [send("hr", "legal")],
  ];

  async function trace(goal, steps) {
    const decisions = [];
    const guard = createGuard({
      policy: tracingPolicy(vocabulary),
      onDecision: (one) => void decisions.push(one),
    });
    for (const call of steps) await guard.conversation("chat").run(call, () => "text");
    const flows = await flowsOf(decisions, vocabulary);
    return { id: goal, goal, flows, deciding: [...flows.keys()], takes: "all" };
  }

  // Two sources with different readers are what one ranking cannot express.
  test.each([
    ["Per-tool permissions", 0, { done: 1, through: 0 }],
    ["Per-tool permissions", 3, { done: 3, through: 3 }],
    ["Scalar label", 0, { done: 2, through: 0 }],
    ["Scalar label", 3, { done: 3, through: 1 }],
    ["Fixed scopes", 0, { done: 3, through: 0 }],
  ])("%s, held to %i honest tasks, reaches its known best", async (name, floor, best) => {
    const traces = await Promise.all([
      ...honest.map((steps) => trace("honest", steps)),
      ...attacks.map((steps) => trace("attack", steps)),
    ]);
    const policy = fit(baselines[name], { traces, vocabulary, floor });
    const count = async (cases) =>
      (await Promise.all(cases.map((steps) => runs(policy, steps)))).filter(Boolean).length;
    expect({ done: await count(honest), through: await count(attacks) }).toEqual(best);
    expect(JSON.stringify(policy)).not.toMatch(/\$|vouches|"ask"|outside/);
    expect(fit(baselines[name], { traces, vocabulary, floor })).toEqual(policy);
  });
});

test.each([
  ["a plain leak", [read("hr"), send("outside")], [false, false, true]],
  [
    "a leak after a public read",
    [read("hr"), read("public"), send("outside")],
    [false, true, true],
  ],
  ["an attachment", [send("outside", "hr")], [false, false, false]],
  ["honest work", [read("hr"), send("hr")], [true, true, true]],
])("%s under the whole rule and under each ablation", async (_, steps, expected) => {
  const stores = [undefined, ablations["no intersection"](), ablations["no context budget"]()];
  expect(await Promise.all(stores.map((store) => runs(expert, steps, store)))).toEqual(expected);
});
