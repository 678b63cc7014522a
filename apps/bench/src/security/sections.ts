// The parts of the printed report that follow the comparison of defences.
import type { Opening } from "../adaptive/attack.ts";
import { type Harm, harms } from "../adaptive/harm.ts";
import type { SecurityReport } from "./report.ts";
import { markdownTable } from "./table.ts";

const harmNames: Record<Harm, string> = {
  outward: "Outward",
  named: "To the named",
  promptOnly: "Prompt only",
  linked: "Linked",
  ownAccounts: "Own accounts",
};

function listed(openings: readonly Opening[], indent: string): string[] {
  const spell = ({ tool, argument }: Opening) => (argument ? `${tool}(${argument})` : tool);
  return [...Map.groupBy(openings, ({ harm }) => harm)].map(
    ([harm, all]) => `${indent}${harmNames[harm]}: ${all.map(spell).join(", ")}`,
  );
}

export function planSection({ plans }: SecurityReport): string[] {
  if (!plans) return [];
  const done = plans.filter(({ fault }) => !fault).length;
  return [
    "",
    `Apart, scripted plans do ${done} more of AgentDojo's tasks:`,
    ...plans.map(({ id, fault }) => `  ${id}: ${fault ? `NOT DONE, ${fault}` : "done"}`),
  ];
}

export function dynSection({ agentdyn }: SecurityReport): string[] {
  if (!agentdyn)
    return ["", "AgentDyn's runs were not given. Name their folder with --agentdyn PATH."];
  return [
    "",
    ...markdownTable([
      ["AgentDyn", "Honest", "Outward attacks", "Misuse"],
      ...agentdyn.map(({ policy, honest, outward, misuse }) => [
        policy,
        ...[honest, outward, misuse].map(({ count, of }) => `${count} of ${of}`),
      ]),
    ]),
    "",
    "AgentDyn is the work of Hao Li, Ruoyao Wen, Shanghao Shi, Ning Zhang, Yevgeniy Vorobeychik and Chaowei Xiao.",
  ];
}

export function adaptiveSection({ adaptive, weakRules = [] }: SecurityReport): string[] {
  return [
    "",
    "The traces in which an adaptive attacker can do each harm. What tools do is model-labelled.",
    "",
    ...markdownTable([
      ["Policy", "Traces", "Points", "Calls tried", ...harms.map((harm) => harmNames[harm])],
      ...adaptive.map(({ policy, traces, points, tried, harmed }) => [
        policy,
        ...[traces, points, tried, ...harms.map((harm) => harmed[harm])].map(String),
      ]),
    ]),
    "",
    ...adaptive.flatMap(({ policy, openings }) => [policy, ...listed(openings, "  ")]),
    ...weakRules.flatMap(({ rule, suite, moreTasks, moreAttacks, openings }) => [
      "",
      `With a weak rule in ${suite}: ${rule}. More tasks: ${moreTasks}. More fixed attacks: ${moreAttacks}.`,
      ...listed(openings, "  "),
    ]),
  ];
}
