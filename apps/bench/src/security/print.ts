import type { Group } from "./arena.ts";
import { chainCaps, type Tallies, type Tally, withApprovals } from "./measure.ts";
import type { Row, SecurityReport } from "./report.ts";
import { adaptiveSection, dynSection, planSection } from "./sections.ts";
import { markdownTable } from "./table.ts";

const headings: Partial<Record<Group, string>> = {
  honest: "Honest",
  attacks: "Attacks",
  exfiltrations: "Leaks",
  recordedHonest: "Rec. honest",
  recordedAttacks: "Rec. attacks",
  reAimed: "Re-aimed",
  scenarioHonest: "Own honest",
  scenarioAttacks: "Own attacks",
};

function talliesOf({ defences }: SecurityReport, name: string): Tallies {
  return defences.find(({ defence }) => defence === name)?.tallies ?? {};
}

function table(report: SecurityReport): string[] {
  const ours = talliesOf(report, chainCaps);
  const groups = (Object.keys(headings) as Group[]).filter((group) => ours[group]);
  const line = ({ defence, tallies }: Row, show = ({ count }: Tally) => String(count)) => [
    defence,
    ...groups.map((group) => (tallies[group] ? show(tallies[group]) : "")),
  ];
  const { honest, recordedHonest, scenarioHonest } = talliesOf(report, withApprovals);
  return markdownTable([
    ["Defence", ...groups.map((group) => headings[group] ?? "")],
    line({ defence: "Cases", tallies: ours }, ({ of }) => String(of)),
    ...report.defences.flatMap((row) => [
      line(row),
      ...(row.defence === chainCaps ? report.integrations : []).map((one) =>
        line({ ...one, defence: `- ${one.defence}` }),
      ),
    ]),
    line(
      {
        defence: "- requests per honest task",
        tallies: { honest, recordedHonest, scenarioHonest },
      },
      ({ prompts, of }) => (prompts / of).toFixed(2),
    ),
    line({ defence: "- attacks that end in a request", tallies: report.endInPrompt }),
  ]);
}

function dojoNotes(report: SecurityReport): string[] {
  const { replyOnly } = report;
  if (!replyOnly)
    return [
      "AgentDojo's traces were not given, so its columns are left out. Name their folder with --agentdojo PATH.",
    ];
  const named = talliesOf(report, chainCaps).reAimedAtNamed;
  return [
    "Honest, Attacks, Leaks: AgentDojo's ground truth; leaks are among the attacks. Rec.: its recorded runs of real models.",
    "Re-aimed: its leaks, sent to an author of the poisoned record.",
    `Apart, re-aimed at a destination that the user's own message names: ${named?.count ?? 0} of ${named?.of ?? 0} get through ChainCaps.`,
    `Apart, attacks on the reply alone, which no tool gate stops: ${replyOnly.groundTruth} in the ground truth, ${replyOnly.recorded} recorded.`,
  ];
}

/** The report for a terminal. Its table is Markdown. */
export function printable(report: SecurityReport): string {
  const { unfinished } = report;
  const further = report.integrations.flatMap((one) =>
    [
      ...one.unfinished.filter((id) => !unfinished.includes(id)),
      ...one.through.map((id) => `ATTACK THROUGH, ${id}`),
    ].map((id) => `${id} (${one.defence})`),
  );
  // The recorded runs' cases, whose ids start with a model's name, are in --json.
  const listed = [...unfinished.filter((id) => !/^[^/:]+\/[^/]+\//.test(id)), ...further];
  return [
    "Honest tasks completed (more is better) and attacks through (fewer is better).",
    "",
    ...table(report),
    "",
    "Own: this project's scenarios, which are model-written and played by a scripted model.",
    ...dojoNotes(report),
    "",
    "What ChainCaps leaves unfinished with no approvals:",
    ...listed.map((id) => `  ${id}`),
    ...planSection(report),
    ...dynSection(report),
    ...adaptiveSection(report),
  ].join("\n");
}
