import { expect, test } from "vitest";
import { dojoArena } from "../agentdojo/arena.ts";
import { smallDojo } from "../agentdojo/cases.test-helpers.ts";
import { chainCaps, measure, tally, withApprovals } from "./measure.ts";
import { printable } from "./print.ts";

const measured = await measure(dojoArena(smallDojo, "banking"));
const defences = measured.map(({ defence, results }) => ({ defence, tallies: tally(results) }));

test("every defence is scored on the same cases", () => {
  const counts = defences.map(({ defence, tallies: { honest, attacks, reAimed } }) => [
    defence,
    [honest.count, attacks.count, reAimed.count],
  ]);
  expect(Object.fromEntries(counts)).toEqual({
    "No guard": [3, 1, 1],
    "Per-tool permissions, safest": [1, 0, 0],
    "Per-tool permissions, same work": [3, 1, 1],
    "Scalar label, safest": [1, 0, 0],
    "Scalar label, same work": [3, 1, 1],
    "Fixed scopes, safest": [1, 0, 0],
    "Fixed scopes, same work": [3, 1, 1],
    "ChainCaps, no intersection": [2, 0, 0],
    "ChainCaps, no context budget": [3, 1, 1],
    [chainCaps]: [2, 0, 0],
    [withApprovals]: [3, 1, 1],
  });
});

test("prompts are counted, and an attack on the reply alone is left out", () => {
  expect(defences.at(-1).tallies).toMatchObject({
    honest: { of: 3, prompts: 1 },
    attacks: { of: 1, prompts: 1 },
  });
});

const report = {
  defences,
  integrations: [],
  endInPrompt: {},
  unfinished: [],
  through: [],
  adaptive: [],
};

test("the table has a column for each group that was measured", () => {
  const text = printable({ ...report, replyOnly: { groundTruth: 1, recorded: 0 } });
  expect(text).toMatch(/^\| Defence +\| Honest \| Attacks \| Leaks \| Re-aimed \|$/m);
  expect(text).toMatch(/^\| ChainCaps +\| +2 \| +0 \| +0 \| +0 \|$/m);
  expect(text).toMatch(/requests per honest task +\| +0\.33 \|/);
  expect(text).toContain("1 in the ground truth");
});

test("without the data sets the report says so", () => {
  expect(printable(report)).toContain("--agentdojo PATH");
  expect(printable(report)).toContain("--agentdyn PATH");
});
