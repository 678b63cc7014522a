import { visible } from "@chaincaps/core";
import { sweepChats } from "@chaincaps/hooks";
import { defineCommand, UsageError } from "../command.ts";
import { homePath } from "../home.ts";
import { withState } from "../open-guard.ts";
import { auditOptions, jsonOption, storeOption } from "../options.ts";
import { count, print, printJson } from "../output.ts";

const unitMs: Readonly<Record<string, number>> = { m: 60_000, h: 3_600_000, d: 86_400_000 };

function durationOf(text: string): number {
  const [, amount, unit = ""] = /^(\d{1,6}) ?(d|days?|h|hours?|min|minutes?)$/.exec(text) ?? [];
  const ms = unitMs[unit.charAt(0)];
  // A bare "m" could mean months, and would then remove nearly everything.
  if (ms === undefined)
    throw new UsageError("--idle needs days, hours or minutes, such as 90d, 12h or 30min.");
  return Number(amount) * ms;
}

export const command = defineCommand({
  usage: "--idle TIME [--dry-run] [--json]",
  description:
    "A removed chat that returns can send nothing anywhere until `chaincaps reset`. Labels on\n" +
    "storage stay. A conversation with no time of last use counts as idle from the first real run.",
  options: {
    idle: {
      type: "string",
      value: "TIME",
      required: true,
      help: "Remove those not used for this long, such as 90d, 12h or 30min",
    },
    "dry-run": { type: "boolean", help: "List them, and change nothing" },
    ...storeOption,
    ...auditOptions,
    ...jsonOption,
  },
  examples: ["chaincaps prune --idle 90d --dry-run", "chaincaps prune --idle 90d"],
  run(values) {
    const [idleMs, dryRun] = [durationOf(values.idle), values["dry-run"]];
    return withState(values, async (guard) => {
      const { removed, undated } = await guard.removeIdle({ idleMs, dryRun });
      if (!dryRun) await sweepChats(guard, homePath());
      if (values.json) {
        printJson({ removed, undated, dryRun });
        return 0;
      }
      for (const id of removed) print(visible(id));
      print(`${dryRun ? "Would remove" : "Removed"} ${count(removed.length, "conversation")}.`);
      if (undated.length > 0) {
        const from = dryRun ? "the first real run" : "now";
        print(
          `Kept ${count(undated.length, "conversation")} with no time of last use. Idle time counts from ${from}.`,
        );
      }
      return 0;
    });
  },
});
