import fc from "fast-check";
import { expect, test } from "vitest";
import { guardPlayer } from "./guard-player.test-helpers.ts";
import { kernelPlayer } from "./kernel-player.test-helpers.ts";
import { referenceModel } from "./reference-model.test-helpers.ts";
import { PLACES, scenarios } from "./scenarios.test-helpers.ts";
import { kindOf, rulesOn } from "./small-world.test-helpers.ts";

/** The parts of the rule, as the model notes them. The scenarios must reach each of them. */
const PARTS = [
  ...["exec says allow", "exec says ask", "exec says deny", "goes back"],
  ...["pass narrows", "pass is barred", "a ceiling narrows", "withheld by a ceiling"],
  ...["answered no", "answered once", "answered conversation"],
  ...["a grant allows", "a new source asks again"],
  ...["$origin allows", "$named allows", "$known allows", "$readers allows"],
  ...["a label denies", "frozen allows", "freezing matters", "its own label thaws"],
  ...["a sealed value is sent", "revealed", "not revealed"],
  ...["a child reads", "a sub-agent shares the budget"],
  ...["a sub-agent may not see a value", "no model may run"],
  ...["released", "hidden released", "released in part", "does not fit"],
  ...["a result names its origins", "a guess is barred", "withheld by its origin"],
  ...["context is taken in", "context is refused"],
  ...["assistant", "tool", "summary"].flatMap((role) => [`recorded ${role}`, `unrecorded ${role}`]),
];

// After the last step, these show what each conversation and its newest sealed value may reach.
const probes = ["x", "y"].flatMap((conversation) =>
  [undefined, -1].flatMap((value) => PLACES.map((to) => ({ conversation, to, value }))),
);

/** Fails at the first difference. Returns the parts that fewer than `atLeast` scenarios reached. */
async function compare(arbitrary, playerOf, { atLeast, ...options }) {
  const counts = new Map(PARTS.map((part) => [part, 0]));
  await fc.assert(
    fc.asyncProperty(arbitrary, async (scenario) => {
      const reached = new Set();
      const real = playerOf(scenario);
      const model = referenceModel(scenario.sources, (part) => reached.add(part));
      for (const step of scenario.steps) {
        const { id } = step;
        expect({ id, ...(await real.play(step)) }).toEqual({ id, ...model.play(step) });
      }
      const answers = [];
      for (const probe of probes) answers.push({ ...probe, verdict: await real.probe(probe) });
      expect(answers).toEqual(probes.map((probe) => ({ ...probe, verdict: model.probe(probe) })));
      for (const part of reached) counts.set(part, counts.get(part) + 1);
    }),
    options,
  );
  return [...counts].filter(([, count]) => count < atLeast);
}

/** The kinds of step for which the guard around the kernel is stricter than the manual. */
function isStricterInGuard(sources, { from, found, fails, to, also, value, ceiling, budget }) {
  const writes = [to, also].filter(Boolean);
  // A call with a sealed value is judged twice, and one grant covers its reads only once.
  const asks = from && rulesOn(sources, from).some(({ ask }) => ask.length > 0);
  if (asks && value !== undefined && writes.length > 0) return true;
  // On loading, a region that a source covers in part gets back the default that `budget` replaced.
  if (budget && from && rulesOn(sources, from).length > 1) return true;
  // On loading, each rule of an origin gets the readers and frozen names that another one kept.
  const keepsRegion = !found || fails || writes.some((place) => kindOf(place) === "memory");
  const kept = [keepsRegion && from, ...(found ?? []), ceiling?.origin].filter(Boolean);
  const isBound = ({ allow, ask }) => /:\$/.test([...allow, ...ask].join());
  return kept.some((origin) => {
    const budgets = rulesOn(sources, origin);
    return budgets.length > 1 && budgets.some(isBound);
  });
}

const guardScenarios = scenarios.map(({ sources, steps }) => {
  const kept = (all) =>
    all
      .filter((step) => !isStricterInGuard(sources, step))
      .map((step) => ({ ...step, inside: kept(step.inside) }));
  return { sources, steps: kept(steps) };
});

test("the kernel alone agrees with the reference model on the whole rule", async () => {
  const options = { seed: 8, numRuns: 2000, atLeast: 5 };
  expect(await compare(scenarios, kernelPlayer, options)).toEqual([]);
});

test("the guard agrees with the reference model on the whole rule", async () => {
  const options = { seed: 9, numRuns: 600, atLeast: 2 };
  expect(await compare(guardScenarios, guardPlayer, options)).toEqual([]);
});
