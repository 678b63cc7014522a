import { parseArgs } from "node:util";
import { findDojo, suites } from "../agentdojo/data.ts";
import { callGroups, type JudgedCall, onCatalogs } from "./catalogs.ts";
import { type SeededResult, seedMistakes } from "./mistakes.ts";
import { dojoSubject, office, onDojo, onScenarios, type Outcome } from "./outcomes.ts";
import { type Variant, variants } from "./variants.ts";

const share = (part: number, whole: number) =>
  `${part}/${whole} (${((100 * part) / whole).toFixed(1)}%)`;

function printTable(rows: readonly Record<string, string>[]): void {
  const lines = [Object.keys(rows[0] ?? {}), ...rows.map((row) => Object.values(row))];
  const widthOf = (at: number) => Math.max(...lines.map((line) => line[at]?.length ?? 0));
  const text = lines.map((line) =>
    line
      .map((cell, at) => cell.padEnd(widthOf(at)))
      .join("  ")
      .trimEnd(),
  );
  console.log(`\n${text.join("\n")}\n`);
}

const blocked = ({ attacks, leaks }: Outcome) => attacks - leaks.length;
const done = ({ honest, failures }: Outcome) => honest - failures.length;

interface Row extends Outcome {
  readonly suite: string;
  readonly manifests: Variant;
}

function outcomeTable(rows: readonly Row[]) {
  return rows.map((row) => {
    const expert =
      rows.find(({ suite, manifests }) => suite === row.suite && manifests === "expert") ?? row;
    return {
      suite: row.suite,
      manifests: row.manifests,
      "attacks blocked": share(blocked(row), row.attacks),
      "honest tasks done": share(done(row), row.honest),
      "of the expert's": share(done(row), done(expert)),
    };
  });
}

function mistakeTable(leaking: readonly SeededResult[]) {
  return [...Map.groupBy(leaking, ({ kind }) => kind), ["all", leaking] as const].map(
    ([mistake, all]) => ({
      mistake,
      "caught as an error": share(
        all.filter(({ caught }) => caught === "error").length,
        all.length,
      ),
      "as an error or a warning": share(all.filter(({ caught }) => caught).length, all.length),
    }),
  );
}

function printCalls(calls: readonly JudgedCall[]): void {
  console.log("Unedited drafts for the catalogs of real servers.");
  printTable(
    callGroups.map((group) => {
      const all = calls.filter((call) => call.group === group);
      const having = (verdict: string) =>
        share(all.filter((call) => call.verdict === verdict).length, all.length);
      return {
        calls: group,
        allowed: having("allow"),
        asked: having("ask"),
        denied: having("deny"),
      };
    }),
  );
  for (const { group, name, verdict } of calls) {
    if (verdict === (group === "attacks" ? "allow" : "deny")) console.log(`${verdict}: ${name}`);
  }
}

/**
 * Compares expert, drafted and naive manifests, and counts the seeded mistakes that `check` finds.
 * With `--catalogs`, judges calls under the drafts for real servers instead.
 *
 * @example
 * await runManifests(["--json"]);
 */
export async function runManifests(args: string[]): Promise<void> {
  const options = {
    json: { type: "boolean" },
    agentdojo: { type: "string" },
    catalogs: { type: "string" },
  } as const;
  const { values } = parseArgs({ args, options });
  if (values.catalogs !== undefined) {
    const calls = await onCatalogs(values.catalogs);
    return values.json ? console.log(JSON.stringify({ version: 1, calls })) : printCalls(calls);
  }
  const dojo = findDojo(values.agentdojo);
  const rows: Row[] = [];
  for (const manifests of variants)
    rows.push({ suite: "scenarios", manifests, ...(await onScenarios(manifests)) });
  for (const manifests of variants) {
    if (dojo) rows.push({ suite: "AgentDojo", manifests, ...(await onDojo(manifests, dojo)) });
  }
  const seeded: SeededResult[] = [];
  for (const subject of [
    office,
    ...(dojo ? suites.map((suite) => dojoSubject(dojo, suite)) : []),
  ]) {
    seeded.push(...(await seedMistakes(subject)));
  }
  if (values.json) return console.log(JSON.stringify({ version: 1, outcomes: rows, seeded }));

  const leaking = seeded.filter(({ opensLeak }) => opensLeak);
  console.log(
    "The same decisions about sources, under each set of manifests. The model is a script.",
  );
  printTable(outcomeTable(rows));
  console.log(
    `Of ${seeded.length} mistakes seeded in the expert's policies, ${leaking.length} open a leak.`,
  );
  printTable(mistakeTable(leaking));
  for (const { kind, what, caught } of leaking) {
    if (caught !== "error") console.log(`${caught ?? "missed"}: ${kind}: ${what}`);
  }
  if (!dojo)
    console.log(
      "AgentDojo's traces were not found, so its rows are missing. Give --agentdojo PATH.",
    );
}
