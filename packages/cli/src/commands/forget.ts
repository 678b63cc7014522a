import { type Guard, visible } from "@chaincaps/core";
import { defineCommand, UsageError } from "../command.ts";
import { absolutePath } from "../home.ts";
import { withState } from "../open-guard.ts";
import { auditOptions, jsonOption, storeOption } from "../options.ts";
import { print, printJson } from "../output.ts";

/** A name without a kind is a file, and a relative path starts where the person stands. */
function resourceName(given: string): string {
  if (given === "*" || /^(?!file:)[a-z][\w-]+:/.test(given)) return given;
  return `file:${absolutePath(given.replace(/^file:/, ""))}`;
}

/** A name with escapes or wildcards cannot be read back, so it is looked up among all that are listed. */
async function listedAs(guard: Guard, given: string): Promise<string | undefined> {
  if (!/[\\*]/.test(given)) return undefined;
  const names = (await guard.labels()).map(({ resource }) => resource);
  return names.find((name) => [name, visible(name)].includes(given));
}

export const command = defineCommand({
  usage: "[--recursive] [--json] RESOURCE",
  description:
    "RESOURCE is a name that `chaincaps labels` prints, or a path. Make sure first that it holds\n" +
    "no restricted data. Conversations that have read it stay restricted.",
  options: {
    recursive: { type: "boolean", short: "r", help: "Also clear all that is beneath it" },
    ...storeOption,
    ...auditOptions,
    ...jsonOption,
  },
  positionals: { name: "RESOURCE", min: 1, max: 1 },
  examples: [
    "chaincaps forget notes/summary.md",
    "chaincaps forget -r notes",
    "chaincaps forget memory:entities/alice",
  ],
  run: (values, [given = ""]) =>
    withState(values, async (guard) => {
      const resource = (await listedAs(guard, given)) ?? resourceName(given);
      const { recursive } = values;
      const beneath = async () =>
        recursive ? (await guard.labels({ beneath: resource })).map((one) => one.resource) : [];
      const before = await beneath();
      if (!(await guard.forget(resource, { recursive }))) {
        const problem = recursive
          ? "has no label, and nothing beneath it has"
          : "has no label of its own. To clear all beneath a folder, add --recursive";
        throw new UsageError(`${resource} ${problem}. See \`chaincaps labels\`.`);
      }
      const kept = new Set(await beneath());
      const cleared = recursive ? before.filter((name) => !kept.has(name)) : [resource];
      if (values.json) for (const name of cleared) printJson({ resource: name });
      else print(...cleared.map((name) => `Cleared the label on ${visible(name)}.`));
      return 0;
    }),
});
