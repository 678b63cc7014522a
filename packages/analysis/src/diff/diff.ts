import type { Policy, Verdict } from "@chaincaps/core";
import { compiledOf } from "@chaincaps/core/engine";
import { toolsOf } from "../catalog/catalog.ts";
import type { CheckOptions } from "../check/check.ts";
import { withServers } from "../check/manifests.ts";
import { type Chain, verdictOf } from "../flows/chain.ts";
import { Model } from "../flows/model.ts";
import { placeholdersFor } from "../flows/placeholders.ts";
import { replay } from "../replay/replay.ts";
import { candidates } from "./candidates.ts";
import { MAX_REPEATS } from "./caps.ts";
import { unshownChanges } from "./changed.ts";

/** A flow on which two policies disagree. */
export interface FlowChange {
  readonly source: string;
  readonly destination: string;
  /** Set where the difference lies in this tool's manifest. */
  readonly tool?: string;
  /**
   * Set where the difference lies in that tool's cap: the lower one. The chain repeats its last call
   * until it is past that. For a cap of over 100, that is left to the reader.
   */
  readonly cap?: number;
  readonly before: Verdict;
  readonly after: Verdict;
  /** An example, replayed under both. */
  readonly chain: Chain;
}

export interface PolicyDiff {
  readonly opened: readonly FlowChange[];
  readonly closed: readonly FlowChange[];
  /** Keys such as `tools.refund` and `kinds.pin` that changed, and are in no example. Absent if none. */
  readonly unshown?: readonly string[];
}

const rank = { deny: 0, ask: 1, allow: 2 };

/** Whether the policy would keep a label on what one conversation of a chain leaves for the next. */
async function labelsStash({ policy, rules, compiled }: Model, chain: Chain): Promise<boolean> {
  for (const one of chain.slice(0, -1)) {
    const { steps } = await replay(policy, one, { files: rules.files });
    const kinds = steps.at(-1)?.destinations.map((name) => name.split(":", 1)[0] ?? "") ?? [];
    if (kinds.some((kind) => compiled.kinds.get(kind)?.storage)) return true;
  }
  return false;
}

/** The verdict on a chain. Where a label outlasts the first conversation, it is as if they were one. */
async function judged(model: Model, chain: Chain, shown: boolean): Promise<Verdict> {
  const last = chain.at(-1);
  if (!last || !(await labelsStash(model, chain))) return verdictOf(model, chain, shown);
  return verdictOf(model, [{ ...last, steps: chain.flatMap(({ steps }) => steps) }], shown);
}

/** The flows to which `wide` gives a better verdict than `narrow` does. */
async function onlyIn(wide: Model, narrow: Model) {
  const found = new Map<
    string,
    Omit<FlowChange, "before" | "after"> & Record<"wide" | "narrow", Verdict>
  >();
  const tried = new Set<string>();
  for await (const candidate of candidates(wide, narrow)) {
    const { source, destination, tool, cap, chain } = candidate;
    const key = cap === undefined ? `${source}\n${destination}` : `cap ${tool}`;
    const calls = JSON.stringify([chain, cap]);
    if (found.has(key) || tried.has(calls)) continue;
    tried.add(calls);
    const shown = destination === "display" && cap === undefined;
    const replayed = await judged(narrow, chain, shown);
    const strict = replayed === "allow" && (cap ?? 0) > MAX_REPEATS ? "ask" : replayed;
    const loose = strict === "allow" ? strict : await judged(wide, chain, shown);
    if (rank[loose] > rank[strict]) found.set(key, { ...candidate, wide: loose, narrow: strict });
  }
  return [...found.values()];
}

/**
 * The flows that a change of policy opens and closes. A flow opens when its verdict goes from deny
 * to ask or allow, or from ask to allow.
 *
 * @example
 * const { opened } = await diffPolicies(loadPolicy("old.yaml"), loadPolicy("new.yaml"));
 */
export async function diffPolicies(
  before: Policy,
  after: Policy,
  options: CheckOptions = {},
): Promise<PolicyDiff> {
  if (before.hash === after.hash) return { opened: [], closed: [] };
  const [tools, placeholders] = [toolsOf(options.tools ?? []), placeholdersFor(before, after)];
  const modelOf = (policy: Policy, rival: Policy) =>
    new Model(policy, withServers(compiledOf(policy), tools), placeholders, rival);
  const [older, newer] = [modelOf(before, after), modelOf(after, before)];
  const [opened, closed] = [await onlyIn(newer, older), await onlyIn(older, newer)];
  const unshown = unshownChanges(older, newer, [...opened, ...closed]);
  return {
    opened: opened.map(({ wide, narrow, ...flow }) => ({ ...flow, before: narrow, after: wide })),
    closed: closed.map(({ wide, narrow, ...flow }) => ({ ...flow, before: wide, after: narrow })),
    ...(unshown.length > 0 && { unshown }),
  };
}
