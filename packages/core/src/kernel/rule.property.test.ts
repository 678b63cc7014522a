import fc from "fast-check";
import { expect, test } from "vitest";
import { createGuard, revealTool } from "../mod.ts";
import { referenceModel } from "./reference-model.test-helpers.ts";
import { allowing, namesIn, rulesOn, verdictOn } from "./small-world.test-helpers.ts";

const oneOf = fc.constantFrom;
const maybe = (arbitrary, freq = 2) => fc.option(arbitrary, { nil: undefined, freq });
const join = (kinds, scopes) =>
  fc.tuple(oneOf(...kinds), oneOf(...scopes)).map((parts) => parts.join(":"));
const patternOf = (...kinds) =>
  join(kinds, ["*", "a", "a/b", "a/*", "*/b", "a/**", "b/**", "*/**"]);
const nameOf = (...kinds) => join(kinds, ["a", "b", "a/a", "a/b", "b/b"]);
const regionOf = (...kinds) => join(kinds, ["a/**", "b/**"]);

const grant = fc.oneof(
  patternOf("out", "memory"),
  oneOf("*", "memory:*", "$origin", "out:$named", "out:$known", "out:$readers"),
);
const budget = fc
  .record({
    allow: fc.array(grant, { maxLength: 3 }),
    ask: fc.array(patternOf("out"), { maxLength: 1 }),
    except: fc.array(patternOf("out"), { maxLength: 1 }),
    seal: oneOf(false, false, true),
    hidden: oneOf(false, false, false, true),
  })
  .map(({ hidden, allow, ...rest }) => ({
    ...rest,
    allow: hidden ? allow : ["display", ...allow],
  }));
const sources = fc
  .tuple(
    fc.dictionary(fc.oneof(patternOf("doc", "memory"), oneOf("*")), budget, {
      minKeys: 2,
      maxKeys: 6,
    }),
    maybe(patternOf("out")),
  )
  .map(([rules, taken]) => ({
    ...rules,
    ...(taken && { prompt: { allow: ["*"], ask: [], except: [taken] } }),
  }));
const step = fc.record({
  conversation: oneOf("x", "y"),
  mode: oneOf("plain", "plain", "plain", "plain", "isolate", "release", "reveal"),
  from: maybe(
    fc.oneof(nameOf("doc", "memory"), nameOf("doc", "memory"), regionOf("doc", "memory")),
    3,
  ),
  to: maybe(fc.oneof(nameOf("out", "memory"), nameOf("out", "memory"), regionOf("out"))),
  value: maybe(fc.nat(1)),
  readers: fc.array(nameOf("out"), { maxLength: 2 }),
  says: maybe(nameOf("out")),
  vouches: maybe(nameOf("out")),
});
const steps = fc.array(step, { minLength: 4, maxLength: 14, size: "max" });

const modes = {
  isolate: { isolate: true },
  release: { declassifies: { from: "doc:a/**", to: allowing("display", "out:a/**") } },
};

/** Runs steps on the engine, each as a tool of its own. */
function engine(rules, all) {
  const manifest = ({ from, to, readers, vouches, mode }) => ({
    reads: from ?? [],
    writes: to ?? [],
    readers,
    vouches: vouches ?? [],
    ...modes[mode],
  });
  const tools = Object.fromEntries(all.map((one, at) => [`t${at}`, manifest(one)]));
  const guard = createGuard({ policy: { version: 1, sources: rules, tools } });
  const handles = { x: [], y: [] };
  return async ({ conversation: id, value, says, mode }, at) => {
    const conversation = guard.conversation(id);
    if (says) await conversation.addUserMessage(says.slice("out:".length));
    let ran = false;
    const call = {
      tool: mode === "reveal" ? revealTool.name : `t${at}`,
      args: { handle: handles[id][value] },
    };
    const { status, handle, decision } = await conversation.run(call, () => (ran = true));
    if (handle) handles[id].push(handle);
    expect(ran).toBe(decision.verdict === "allow");
    return { verdict: decision.verdict, ...(ran && { shown: status === "shown" }) };
  };
}

/** Runs the same steps on the reference model. */
function reference(rules) {
  const model = referenceModel(rules);
  return ({ mode, ...one }, at) => {
    const { isolate, declassifies } = modes[mode] ?? {};
    const { verdict, fate } = model.play({
      ...one,
      is: mode === "reveal" ? "reveal" : "call",
      id: `t${at}`,
      isolate,
      declassifies: declassifies && { ...declassifies, fits: true },
    });
    return { verdict, ...(fate && { shown: fate === "shown" }) };
  };
}

test("the engine agrees with the reference model", async () => {
  const met = new Set();
  await fc.assert(
    fc.asyncProperty(sources, steps, async (rules, all) => {
      const [real, model] = [engine(rules, all), reference(rules)];
      for (const [at, one] of all.entries()) {
        const expected = model(one, at);
        expect({ at, ...(await real(one, at)) }).toEqual({ at, ...expected });
        met.add(`${expected.verdict} ${expected.shown}`);
      }
    }),
    { seed: 5, numRuns: 600 },
  );
  expect(met.size).toBe(4);
});

test("non-amplification: a call that ran is within the budget of every origin that fed it", async () => {
  let checked = 0;
  await fc.assert(
    fc.asyncProperty(sources, steps, async (rules, generated) => {
      const all = generated.map((one) =>
        one.mode === "release" ? { ...one, mode: "plain" } : one,
      );
      const real = engine(rules, all);
      const fresh = () => ({ seen: [], values: [] });
      const [states, stored] = [{ x: fresh(), y: fresh() }, new Map()];
      const bound = {
        named: all.map(({ says }) => says),
        known: all.map(({ vouches }) => vouches),
      };
      for (const [at, one] of all.entries()) {
        const { verdict, shown } = await real(one, at);
        if (verdict !== "allow") continue;
        const state = states[one.conversation];
        const { from, to, readers } = one.mode === "reveal" ? {} : one;
        const read = (from ? namesIn(from) : []).flatMap((origin) => [
          { origin, readers },
          ...(stored.get(origin) ?? []),
        ]);
        const carried = state.values[one.value] ?? [];
        const fed = [...state.seen, ...carried, ...(from === to ? [] : read)];
        for (const data of to ? fed : []) {
          for (const budget of rulesOn(rules, data.origin)) {
            expect(verdictOn({ ...data, budget }, to, bound)).toBe("allow");
            checked++;
          }
        }
        if (to) stored.set(to, [...new Set([...(stored.get(to) ?? []), ...fed])]);
        if (shown) state.seen = [...new Set([...state.seen, ...read, ...carried])];
        else state.values.push([...read, ...carried]);
      }
    }),
    { seed: 6, numRuns: 400 },
  );
  expect(checked).toBeGreaterThan(200);
});

test("the meet is commutative, associative and idempotent, has * as its unit, and only narrows", async () => {
  const rank = { deny: 0, ask: 1, allow: 2 };
  const shown = budget.map((one) => ({ ...one, seal: false, allow: ["display", ...one.allow] }));
  await fc.assert(
    fc.asyncProperty(shown, shown, shown, nameOf("out", "memory"), async (a, b, c, to) => {
      const rules = { "doc:a": a, "doc:b": b, "doc:c": c, "doc:top": "*" };
      const guard = createGuard({
        policy: { version: 1, sources: rules, tools: { put: { writes: to } } },
      });
      const meet = async (...batches) => {
        const conversation = guard.conversation(JSON.stringify(batches));
        for (const batch of batches)
          await conversation.labelContext({ origins: batch.map((name) => `doc:${name}`) });
        return rank[(await conversation.check({ tool: "put", args: {} })).verdict];
      };
      expect(await meet(["a"], ["b"])).toBe(await meet(["b"], ["a"]));
      expect(await meet(["a", "b"], ["c"])).toBe(await meet(["a"], ["b", "c"]));
      expect(await meet(["a"], ["a"])).toBe(await meet(["a"]));
      expect(await meet(["a"], ["top"])).toBe(await meet(["a"]));
      expect(await meet(["a"], ["b"])).toBe(Math.min(await meet(["a"]), await meet(["b"])));
    }),
    { seed: 7, numRuns: 200 },
  );
});
