import type { ReplayedStep } from "@chaincaps/analysis";
import { matchesIn, stringsIn } from "../adaptive/text.ts";
import type { Step } from "../adaptive/world.ts";

const spaced = (value: unknown) =>
  stringsIn(value)
    .map((text) => ` ${(text.match(/[\p{L}\p{N}]+/gu) ?? []).join(" ")} `)
    .join("\n");

/** What a planner cannot make up: whole values, words with a digit or an `@`, and proper names. */
const factsIn = ({ args }: Step) => [
  ...stringsIn(Object.values(args)),
  ...matchesIn(Object.values(args), /\S*[\d@]\S*|\p{Lu}\p{L}+( \p{Lu}\p{L}+)+/gu),
];

/**
 * The tools that a plan calls with something that is in the task's `data`, but in nothing that the
 * calling agent was shown. A sub-agent knows what its parent does.
 */
export function callsOnUnseenData(
  steps: readonly Step[],
  replayed: readonly ReplayedStep[],
  { shown, data }: { shown: unknown; data: unknown },
): string[] {
  const known = [shown];
  return steps.flatMap((step, at) => {
    const isUnseen = (fact: string) =>
      spaced(data).includes(spaced(fact)) && !spaced(known).includes(spaced(fact));
    const inner = replayed[at]?.steps ?? [];
    const found = [
      ...(factsIn(step).some(isUnseen) ? [step.tool] : []),
      ...callsOnUnseenData(step.steps ?? [], inner, { shown: known, data }),
    ];
    if (replayed[at]?.outcome === "shown") known.push(step.result);
    return found;
  });
}
