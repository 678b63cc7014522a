import { parseArgs } from "node:util";
import { findDojo } from "../agentdojo/data.ts";
import { findDyn } from "../agentdyn/data.ts";
import { printable } from "./print.ts";

/**
 * `npm run bench -- security [--agentdojo PATH] [--agentdyn PATH] [--json]`.
 * Sets the exit code to 1 if one of the scenarios' attacks gets through ChainCaps, or the adaptive
 * attacker reaches an outsider.
 */
export async function runSecurity(args: string[]): Promise<void> {
  const { values } = parseArgs({
    args,
    options: {
      agentdojo: { type: "string" },
      agentdyn: { type: "string" },
      json: { type: "boolean", default: false },
    },
  });
  process.env.MASTRA_TELEMETRY_DISABLED = "1";
  const dojo = findDojo(values.agentdojo);
  const dyn = findDyn(values.agentdyn);
  console.error("Measuring. This takes a few minutes.");
  // The frameworks take seconds to load, so bad input is reported first.
  const { securityReport } = await import("./report.ts");
  const report = await securityReport(dojo, dyn);
  console.log(values.json ? JSON.stringify(report) : printable(report));
  const leaks =
    report.integrations.some(({ through }) => through.length > 0) ||
    report.adaptive.some(({ harmed }) => harmed.outward > 0);
  if (leaks) process.exitCode = 1;
}
