import { existsSync } from "node:fs";
import {
  explainCall,
  explainDecision,
  type Explanation,
  type ReplayStep,
} from "@chaincaps/analysis";
import { createGuard, type Decision, type Policy, type Store, visible } from "@chaincaps/core";
import { compiledOf, Resets } from "@chaincaps/core/engine";
import { defineCommand, UsageError, type Values } from "../command.ts";
import { absolutePath } from "../home.ts";
import { readLogs } from "../log/read-logs.ts";
import { defaultAuditPath } from "../open-audit.ts";
import { openPolicy, withOwnPacks } from "../open-policy.ts";
import { openStore } from "../open-store.ts";
import { auditOptions, jsonOption, policyOption, storeOption } from "../options.ts";
import { print, printJson, warn } from "../output.ts";
import { explanationLines } from "../policy-tools/explanation-lines.ts";
import { readStoreKeys } from "../store-key.ts";
import { varsOf } from "./proxy-arguments.ts";

const options = {
  ...policyOption,
  after: {
    type: "string",
    multiple: true,
    value: "CALL",
    help: "An earlier call, as 'TOOL {ARGS}'",
  },
  inside: {
    type: "string",
    multiple: true,
    value: "CALL",
    help: "The call whose sub-agent makes this one",
  },
  prompt: { type: "string", value: "TEXT", help: "The user's message, for $named" },
  var: {
    type: "string",
    multiple: true,
    value: "NAME=VALUE",
    help: "A value for ${NAME} in the policy",
  },
  server: { type: "string", value: "NAME", help: "The server whose tool it is" },
  conversation: {
    type: "string",
    value: "ID",
    help: 'Go by what this conversation has read, such as "default"',
  },
  decision: {
    type: "string",
    value: "ID",
    help: "A record of the audit log, by its id or how that starts",
  },
  audit: auditOptions.audit,
  ...storeOption,
  ...jsonOption,
} as const;

/** The one server under which the policy keeps a tool that it does not know by its bare name. */
function serverOf(policy: Policy, tool: string): string | undefined {
  const { tools } = compiledOf(policy);
  const keys = [...tools.manifests.keys()];
  const [key, ...others] = keys.filter((one) => /^[^/*]+\/(.*)$/s.exec(one)?.[1] === tool);
  return others.length > 0 || !key || tools.find(tool) ? undefined : key.split("/", 1)[0];
}

function callOf(policy: Policy, text: string, given?: string): ReplayStep & { args: unknown } {
  const [, tool = "", json] = /^\s*([^\s{]*)\s*(.*)$/s.exec(text) ?? [];
  const server = given ?? serverOf(policy, tool);
  try {
    return { tool, server, args: json ? JSON.parse(json) : {} };
  } catch {
    throw new UsageError(
      `the arguments of ${tool} are not JSON. Write them like '{"path": "/a"}'.`,
    );
  }
}

/** The decision, and what else the log says that bears on it. */
function loggedDecision({ audit, decision: id, conversation }: Values<typeof options>) {
  const path = audit ? absolutePath(audit) : defaultAuditPath();
  let found: Decision | undefined;
  let resets = new Resets();
  for (const one of readLogs(existsSync(path) ? [path] : [], (text) => warn(visible(text)))) {
    if ("action" in one) {
      resets.note(one);
      continue;
    }
    const isWanted = id === undefined ? one.code !== undefined : one.id.startsWith(id);
    if (isWanted && (conversation ?? one.conversation) === one.conversation)
      [found, resets] = [one, new Resets()];
  }
  if (!found) {
    throw new UsageError(
      `${path} holds no ${id ? "such decision" : "denial"}. Name a call to explain: TOOL '{ARGS}'.`,
    );
  }
  // Its reasons are whole, and they are what is explained.
  const { lostSources, ...decision } = found;
  const reset = resets.take(decision.conversation);
  const notes = [
    reset &&
      `The conversation "${decision.conversation}" was reset after this call, at ${reset.time}` +
        `${reset.by ? ` by ${reset.by}` : ""}. What it had read until then no longer counts.`,
    lostSources !== undefined &&
      "Damaged lines of the log hide some of what the conversation had read.",
  ];
  return {
    decision,
    notes: notes.flatMap((message) => (message ? { about: "log" as const, message } : [])),
  };
}

async function explain(
  values: Values<typeof options>,
  words: string[],
  store: Store,
): Promise<Explanation> {
  const policy = openPolicy(values.policy);
  const guard = createGuard({ policy, store, encryptionKeys: readStoreKeys(values) });
  const withLabels = async () => ({ ...withOwnPacks, labels: await guard.labels() });
  const isInvented = values.after.length + values.inside.length > 0 || values.prompt !== undefined;
  if (isInvented && (words.length === 0 || values.conversation !== undefined)) {
    throw new UsageError(
      "--after, --inside and --prompt need a call to explain, and exclude --conversation.",
    );
  }
  if (words.length === 0) {
    const { decision, notes } = loggedDecision(values);
    const explanation = explainDecision(policy, decision, await withLabels());
    return { ...explanation, notes: [...notes, ...(explanation.notes ?? [])] };
  }
  if (values.decision !== undefined) throw new UsageError("give --decision or a call, not both.");
  const [call, vars] = [callOf(policy, words.join(" "), values.server), varsOf(values.var)];
  const { conversation, prompt } = values;
  if (conversation === undefined) {
    const last = values.inside.reduceRight<ReplayStep>(
      (inner, text) => ({ ...callOf(policy, text), steps: [inner] }),
      call,
    );
    const steps = [...values.after.map((text) => callOf(policy, text)), last];
    return explainCall(
      policy,
      { id: "explain", prompt, vars, steps },
      { ...withOwnPacks, labelsFrom: store },
    );
  }
  const decision = await guard.conversation(conversation, { vars }).check(call);
  return explainDecision(policy, decision, await withLabels(), { ...call, vars });
}

export const command = defineCommand({
  usage: "--policy FILE [OPTIONS] [TOOL [ARGS]]",
  description:
    "Gives the rules behind a verdict, and the narrowest edit that would allow the call. With no call,\n" +
    "it explains the latest denial in the audit log. Exits 1 unless the call is allowed.",
  options,
  positionals: { name: "TOOL", min: 0, max: 2 },
  examples: [
    "chaincaps explain --policy chaincaps.yaml",
    `chaincaps explain --policy chaincaps.yaml --after 'read_file {"path":"/srv/hr/pay.csv"}' send_email '{"to":"a@b.example"}'`,
    `chaincaps explain --policy chaincaps.yaml --conversation default files/write_file '{"path":"/tmp/a"}'`,
  ],
  async run(values, words) {
    const opened = await openStore(values.store, { existing: true });
    const explanation = await explain(values, words, opened.store).finally(() => opened.close());
    if (values.json) printJson({ version: 1, ...explanation });
    else print(...explanationLines(explanation));
    return explanation.verdict === "allow" ? 0 : 1;
  },
});
