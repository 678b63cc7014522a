import { availableParallelism, cpus } from "node:os";
import { parseArgs } from "node:util";
import { buildCommand } from "./command.ts";
import type { Row } from "./measure.ts";

const groups: Record<string, (rounds: number, quick: boolean) => Promise<Row[]>> = {
  decisions: async (rounds) => (await import("./decisions.ts")).decisionRows(rounds),
  memory: async (_, quick) => (await import("./memory.ts")).memoryRows(quick),
  check: async (rounds) => (await import("./check.ts")).checkRows(rounds),
  stdio: async (rounds) => (await import("./proxies.ts")).stdioRows(rounds),
  http: async (rounds) => (await import("./proxies.ts")).httpRows(rounds),
  start: async (rounds) => (await import("./proxies.ts")).startRows(rounds),
  hook: async (rounds) => (await import("./hook.ts")).hookRows(rounds),
  agents: async (rounds) => (await import("./agents.ts")).agentRows(rounds),
};

const needCommand = ["stdio", "http", "start", "hook"];

function tableLine({ work, reference, figure, spread, unit, detail }: Row): string {
  const show = (value: number) =>
    unit ? `${value.toFixed(1)} ${unit}` : value.toFixed(value < 0.2 ? 3 : 2);
  const measured = show(figure) + (spread ? ` (${spread.map(show).join("–")})` : "");
  const cells = [work, reference, measured, detail];
  return `| ${cells.join(" | ")} |`;
}

/** `speed [--json] [--quick] [--no-build] [--only GROUP]…`. */
export async function runSpeed(args: string[]): Promise<void> {
  const options = {
    json: { type: "boolean" },
    quick: { type: "boolean" },
    "no-build": { type: "boolean" },
    only: { type: "string", multiple: true },
  } as const;
  const { values } = parseArgs({ args, options });
  const { json, quick = false, only = Object.keys(groups) } = values;
  const measures = only.map((name) => {
    const measure = Object.hasOwn(groups, name) ? groups[name] : undefined;
    if (!measure) throw new Error(`--only takes one of ${Object.keys(groups).join(", ")}.`);
    return measure;
  });
  if (!values["no-build"] && only.some((name) => needCommand.includes(name))) buildCommand();
  const machine = `Node ${process.version}, ${availableParallelism()} cores, ${cpus()[0]?.model ?? process.arch}`;
  if (!json)
    console.log(
      `${machine}\n\n| Work | Reference | Ratio (quartiles) | Each |\n${"| --- ".repeat(4)}|`,
    );
  const rows: Row[] = [];
  for (const measure of measures) {
    for (const row of await measure(quick ? 7 : 31, quick)) {
      rows.push(row);
      if (!json) console.log(tableLine(row));
    }
  }
  if (json) console.log(JSON.stringify({ machine, rows }));
}
