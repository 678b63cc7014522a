import { parseArgs } from "node:util";
import { buildCommand } from "../speed/command.ts";
import { fileJobs } from "./files.ts";
import { stateJobs } from "./state.ts";

const shown = (value: number) => value.toLocaleString("en", { maximumSignificantDigits: 3 });

/** `growth [--only TEXT] [--no-build]`: each job at n and at 10n. */
export async function runGrowth(args: string[]): Promise<void> {
  const options = {
    only: { type: "string", default: "" },
    "no-build": { type: "boolean" },
  } as const;
  const { values } = parseArgs({ args, options });
  const jobs = [...stateJobs, ...fileJobs].filter(({ name }) => name.includes(values.only));
  if (jobs.length === 0) throw new Error(`No job has "${values.only}" in its name.`);
  if (!values["no-build"]) buildCommand();
  console.log(`| What | n | At n | At 10n | Ratio |\n${"| --- ".repeat(5)}|`);
  for (const job of jobs) {
    const { name, n, unit } = job;
    const [small, large] = [await job.measure(n), await job.measure(n * 10)];
    const figures = [small, large].map((value) => `${shown(value)} ${unit}`);
    console.log(`| ${[name, shown(n), ...figures, (large / small).toFixed(1)].join(" | ")} |`);
  }
}
