import { visible } from "@chaincaps/core";
import { defineCommand, UsageError } from "../command.ts";
import { absolutePath } from "../home.ts";
import { withState } from "../open-guard.ts";
import { jsonOption, storeOption } from "../options.ts";
import { print, printJson } from "../output.ts";

/** A name without a kind is a file, and a relative path starts where the person stands. */
function resourceName(given: string): string {
  if (given === "*" || /^(?!file:)[a-z][\w-]+:/.test(given)) return given;
  return `file:${absolutePath(given.replace(/^file:/, ""))}`;
}

export const command = defineCommand({
  usage: "[--json] RESOURCE",
  description:
    "RESOURCE is a name that `chaincaps labels` prints, or a path. Make sure first that it holds\n" +
    "no restricted data. Conversations that have read it stay restricted.",
  options: { ...storeOption, ...jsonOption },
  positionals: { name: "RESOURCE", min: 1, max: 1 },
  examples: ["chaincaps forget notes/summary.md", "chaincaps forget memory:entities/alice"],
  run: (values, [given = ""]) =>
    withState(values, async (guard) => {
      const labels = await guard.labels();
      const listed = labels.find(({ resource }) => [resource, visible(resource)].includes(given));
      const resource = listed?.resource ?? resourceName(given);
      if (!(await guard.forget(resource))) {
        throw new UsageError(`${resource} has no label of its own. See \`chaincaps labels\`.`);
      }
      if (values.json) printJson({ resource });
      else print(`Cleared the label on ${visible(resource)}.`);
      return 0;
    }),
});
