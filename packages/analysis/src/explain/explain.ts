import {
  ChainCapsError,
  createGuard,
  type Decision,
  definePolicy,
  type DenialCode,
  type Policy,
  type PolicyOptions,
  type Reason,
  type Route,
  type RuleLocation,
  type Store,
  type Verdict,
} from "@chaincaps/core";
import {
  compiledOf,
  HANDLE_START,
  isRecord,
  localFiles,
  rejudge,
  resolveManifest,
  Rulebook,
} from "@chaincaps/core/engine";
import { guessManifest } from "../infer/manifest.ts";
import type { ReplayCase, ReplayStep } from "../replay/cases.ts";
import { replay, type ReplayedStep } from "../replay/replay.ts";
import { type PolicyEdit, sourceEdit, widthNotes } from "./edit.ts";
import { type Note, notesOn } from "./notes.ts";
import { copyOfLabels, labelsBehind, type StoredLabel } from "./stored-labels.ts";

/** Why a call gets its verdict. */
export interface Explanation {
  readonly tool: string;
  readonly verdict: Verdict;
  readonly code: DenialCode | undefined;
  readonly manifest: RuleLocation | undefined;
  readonly origins: readonly string[];
  readonly destinations: readonly string[];
  /** Each with the source that forbids the call, and its line in the policy. */
  readonly reasons: readonly Reason[];
  readonly routes: readonly Route[];
  /** On conditions, caps, arguments in doubt, `$linked`, and an edit that has to be wide. */
  readonly notes?: readonly Note[];
  /** The narrowest edit under which the core allows the call. Absent if there is none. */
  readonly edit?: PolicyEdit;
  /** The resources whose labels stand in the way. No edit lifts these, and `edit` assumes them gone. */
  readonly forget?: readonly string[];
  /** Earlier calls that were not allowed, and so added nothing, counted from 1 as they are made. */
  readonly skipped: readonly number[];
}

/** A denial lists only so many reasons, so lifting them may show more. */
const MAX_ROUNDS = 8;

function edited(policy: Policy, edit: PolicyEdit, options: PolicyOptions): Policy | undefined {
  const [root] = policy.files;
  return root === undefined
    ? undefined
    : definePolicy(
        { version: 1, extends: root, ...edit },
        { ...options, onWarning: () => undefined },
      );
}

function manifestOf(policy: Policy, tool: string, server: string | undefined) {
  try {
    return compiledOf(policy).tools.find(tool, server)?.manifest.location;
  } catch {
    return undefined;
  }
}

/** A call with its arguments, which no record holds. */
export type ExplainedCall = Pick<ReplayStep, "tool" | "server" | "args" | "result"> &
  Pick<ReplayCase, "vars">;

function notesFor(
  policy: Policy,
  judged: Pick<Explanation, "manifest" | "origins" | "destinations" | "reasons">,
  call: ExplainedCall | undefined,
): Note[] {
  const rules = new Rulebook(compiledOf(policy), localFiles()).withVars(call?.vars);
  try {
    // A step's handle is a handle to a condition too.
    const text = JSON.stringify(call?.args ?? {}).replaceAll("[[step:", HANDLE_START);
    const resolved = call && resolveManifest({ ...call, args: JSON.parse(text) }, rules);
    const logged = judged.manifest && rules.policy.tools.manifests.get(judged.manifest.key);
    const manifest = resolved?.manifest ?? logged;
    return manifest ? notesOn({ ...judged, rules, manifest, resolved, result: call?.result }) : [];
  } catch (error) {
    // No single manifest applies, which is then the verdict's own reason.
    if (error instanceof ChainCapsError) return [];
    throw error;
  }
}

function guessedEdit({ tool: name, server, args }: ReplayStep): PolicyEdit {
  const given = Object.entries(isRecord(args) ? args : {});
  const properties = Object.fromEntries(
    given.map(([key, value]) => [key, { type: typeof [value].flat()[0] }]),
  );
  const inputSchema = { properties, required: Object.keys(properties) };
  const { reads, writes } = guessManifest({ name, server, inputSchema });
  return { tools: { [server === undefined ? name : `${server}/${name}`]: { reads, writes } } };
}

/** The calls that were made, in order: a sub-agent's follow the call that runs it. */
function callsMade(
  steps: readonly ReplayStep[] = [],
  replayed: readonly ReplayedStep[] = [],
): { step: ReplayStep; judged: ReplayedStep }[] {
  return steps.flatMap((step, at) => {
    const judged = replayed[at];
    if (!judged || judged.unreached !== undefined) return [];
    return [{ step, judged }, ...callsMade(step.steps, judged.steps)];
  });
}

async function narrowestEdit(policy: Policy, example: ReplayCase, options: PolicyOptions) {
  const reasons: Reason[] = [];
  let [current, edit]: [Policy | undefined, PolicyEdit] = [policy, {}];
  for (let round = 0; current && round < MAX_ROUNDS; round++) {
    const { steps } = await replay(current, example, options);
    const { step, judged: last } = callsMade(example.steps, steps).at(-1) ?? {};
    if (!last || !step || last.verdict === "allow") return edit;
    if (last.code === "unknown-tool" && !step.tool.includes("*")) edit = guessedEdit(step);
    else {
      // Keys that an earlier round added stand for the rules that they were made from.
      const ruleOf = (one: Reason) =>
        one.source?.rule.file?.startsWith("(") === true
          ? reasons.find(({ source }) => source?.origin === one.source?.origin)?.source
          : undefined;
      reasons.push(...last.reasons.map((one) => ({ ...one, source: ruleOf(one) ?? one.source })));
      const sources = sourceEdit(policy, reasons);
      if (!sources) return undefined;
      edit = { ...edit, ...sources };
    }
    current = edited(policy, edit, options);
  }
  return undefined;
}

/**
 * Explains the last call that a case makes, which may be a sub-agent's. An edit is offered only for
 * a policy that came from a file, and only once a replay under it has allowed the call. With
 * `labelsFrom`, the calls meet the labels in that store, which is only read.
 *
 * @example
 * const { verdict, reasons, edit } = await explainCall(policy, { id: "why", steps: [read, send] });
 */
export async function explainCall(
  policy: Policy,
  example: ReplayCase,
  { labelsFrom, ...options }: PolicyOptions & { labelsFrom?: Store | undefined } = {},
): Promise<Explanation> {
  const labelled = labelsFrom && { store: await copyOfLabels(labelsFrom) };
  const labels = labelled ? await createGuard({ policy, ...labelled }).labels() : [];
  const { steps } = await replay(policy, example, { ...options, ...labelled });
  const calls = callsMade(example.steps, steps);
  const last = calls.at(-1);
  if (!last) throw new ChainCapsError("invalid-input", "The case has no call to explain.");
  const { tool, verdict, code, origins, destinations, reasons, routes } = last.judged;
  const needed = verdict === "allow" ? undefined : await narrowestEdit(policy, example, options);
  const edit = needed && Object.keys(needed).length > 0 ? needed : undefined;
  const read = calls.map(({ judged }) => judged.origins);
  const { forget, left } = labelsBehind(needed ? reasons : [], read, labels);
  const skipped = calls
    .slice(0, -1)
    .flatMap(({ judged }, at) => (judged.verdict === "allow" ? [] : at + 1));
  const manifest = manifestOf(policy, tool, last.step.server);
  const notes = notesFor(
    policy,
    { ...last.judged, manifest },
    { ...last.step, vars: example.vars },
  );
  return {
    tool,
    verdict,
    code,
    manifest,
    origins,
    destinations,
    reasons,
    routes,
    notes: [...notes, ...(edit ? widthNotes(left) : [])],
    ...(edit && { edit }),
    ...(forget.length > 0 && { forget }),
    skipped,
  };
}

/**
 * Explains a decision that a guard made, such as one from the audit log. An edit is offered only
 * once the core, judging the record again under it, has allowed the call. Give the `call` too, if you
 * have it, and the notes say whether each condition held. Give `labels`, from `guard.labels()`, and
 * it names those that stand in the way.
 *
 * @example
 * const { reasons, edit } = explainDecision(policy, await conversation.check(call));
 */
export function explainDecision(
  policy: Policy,
  decision: Decision,
  { labels = [], ...options }: PolicyOptions & { labels?: readonly StoredLabel[] } = {},
  call?: ExplainedCall,
): Explanation {
  const { tool, verdict, code, manifest, destinations, reasons, routes } = decision;
  const origins = [...new Set(decision.origins.map(({ origin }) => origin))];
  const explanation = {
    tool,
    verdict,
    code,
    manifest,
    origins,
    destinations,
    reasons,
    routes,
    notes: notesFor(policy, { manifest, origins, destinations, reasons }, call),
    skipped: [],
  };
  if (verdict === "allow") return explanation;
  const read = [decision.lineage.map(({ origin }) => origin), origins];
  const { forget, left } = labelsBehind(reasons, read, labels);
  const edit = confirmedEdit(policy, { ...decision, reasons: left }, options);
  // To clear a label is no advice if the call would still be refused.
  if (!edit && left.length > 0) return explanation;
  return {
    ...explanation,
    ...(edit && { notes: [...explanation.notes, ...widthNotes(left)], edit }),
    ...(forget.length > 0 && { forget }),
  };
}

function confirmedEdit(policy: Policy, decision: Decision, options: PolicyOptions) {
  const { reasons } = decision;
  const edit = sourceEdit(policy, reasons);
  const wider = edit && edited(policy, edit, options);
  if (!wider) return undefined;
  // Judging again knows no bound scopes, so it is asked only about what stood in the way.
  const sources = reasons.flatMap(({ source }) => source ?? []);
  const parts = reasons.map(({ source, destination }, at): Decision => ({
    ...decision,
    conversation: String(at),
    manifest: undefined,
    reasons: [],
    code: undefined,
    lineage: [],
    enforced: true,
    phase: "call",
    origins: source ? [source] : sources,
    destinations: destination === undefined || destination === "display" ? [] : [destination],
  }));
  const isAllowed = [...rejudge(parts, wider)].every((again) => again.verdict === "allow");
  return isAllowed ? edit : undefined;
}
