import { createInterface } from "node:readline";
import { visible } from "@chaincaps/core";
import {
  checkSetup,
  type FileChange,
  HOW_TO_TRUST,
  type Note,
  planSetup,
  planUndo,
  type SetupOptions,
} from "@chaincaps/hooks/setup";
import { defineCommand, UsageError } from "../command.ts";
import { absolutePath, homePath } from "../home.ts";
import { hostNamed } from "../host-name.ts";
import { ownLauncher } from "../launcher.ts";
import { usableAuditKey } from "../open-audit.ts";
import { withOwnPacks } from "../open-policy.ts";
import { auditKeyOption, storeKeyOption } from "../options.ts";
import { print, style } from "../output.ts";
import { usableStoreKey } from "../store-key.ts";
import { changedLines } from "./wrap-report.ts";

function describeChange({ path, before, after, summary }: FileChange, inFull: boolean): string[] {
  const verb = before === undefined ? "Create" : after === undefined ? "Remove" : "Change";
  return [
    style("bold", `${verb} ${visible(path)}`),
    ...summary.map((line) => `  - ${visible(line)}`),
    ...(inFull ? changedLines(before ?? "", after ?? "") : []),
  ];
}

/** Returns the exit code that they call for. */
function printNotes(notes: readonly Note[]): number {
  for (const { is, text } of notes)
    print("", `${style(is === "problem" ? "red" : "yellow", `${is}:`)} ${visible(text)}`);
  return notes.some(({ is }) => is === "problem") ? 1 : 0;
}

async function confirm(): Promise<boolean> {
  process.stdout.write("\nMake these changes? [y/N] ");
  const lines = createInterface(process.stdin);
  const first = await lines[Symbol.asyncIterator]().next();
  lines.close();
  return !first.done && /^y(es)?$/i.test(first.value.trim());
}

async function check(options: SetupOptions): Promise<number> {
  const code = printNotes(await checkSetup(options));
  if (code === 0) print("The hooks are installed and up to date.");
  return code;
}

// prettier-ignore
const options = {
  host: { type: "string", value: "HOST", multiple: true, help: "claude-code or codex (default: those that are found)" },
  policy: { type: "string", value: "FILE", help: "The policy, drafted if it is missing (default: chaincaps.yaml)" },
  shadow: { type: "boolean", help: "Let every call run, and only record the decisions" },
  ...auditKeyOption,
  ...storeKeyOption,
  yes: { type: "boolean", short: "y", help: "Do not ask" },
  "dry-run": { type: "boolean", help: "Show each line that would change, and write nothing" },
  check: { type: "boolean", help: "Say whether the hooks are up to date and going to run" },
  undo: { type: "boolean", help: "Take out all that set-up has put in" },
} as const;

export const command = defineCommand({
  usage: "[--host HOST] [--policy FILE] [--shadow] [--yes | --dry-run] [--check | --undo]",
  description:
    "Run it in a project. It drafts a policy, shows what it will change, and asks.\n" +
    "Exits with 1 if you decline, or if something keeps the hooks from running.",
  options,
  examples: ["chaincaps setup --shadow", "chaincaps setup --check", "chaincaps setup --undo"],
  async run(values) {
    if (values.check && values.undo) throw new UsageError("--check and --undo exclude each other.");
    const where = {
      folder: ".",
      state: homePath(),
      launcher: ownLauncher(),
      hosts: values.host.length > 0 ? values.host.map(hostNamed) : undefined,
      policyFile: values.policy && absolutePath(values.policy),
      policyOptions: withOwnPacks,
      shadow: values.shadow,
      auditKey: values.undo ? undefined : await usableAuditKey(values),
      storeKey: values.undo ? undefined : usableStoreKey(values),
    };
    if (values.check) return check(where);

    const plan = values.undo ? planUndo(where) : await planSetup(where);
    print(...plan.changes.flatMap((change) => describeChange(change, values["dry-run"])));
    const code = printNotes(plan.notes);
    if (values["dry-run"]) {
      print("", "This was a dry run: nothing was written.");
      return code;
    }
    if (plan.changes.length > 0 && !values.yes && !(await confirm())) {
      print("", "Nothing was written. To go on without a question, pass --yes.");
      return 1;
    }
    plan.apply();
    print(
      "",
      plan.changes.length > 0 ? "Done. It applies to new chats." : "Nothing needs to change.",
    );
    if (values.undo) return code;
    if (plan.hosts.includes("codex"))
      print(
        `Codex skips a hook until you trust it. ${HOW_TO_TRUST} Then run \`chaincaps setup --check\`.`,
      );
    print(
      values.shadow
        ? "Shadow mode denies nothing. `chaincaps log --summary` shows what it would have, and `chaincaps setup` ends it."
        : "To only record decisions for the first days, run `chaincaps setup --shadow`.",
      "`chaincaps setup --undo` takes it all out again.",
    );
    return code;
  },
});
