import type { Decision, PolicyInput } from "@chaincaps/core";
import type { Destination, Vocabulary } from "./vocabulary.ts";

/** One call, reduced to what any baseline could go by. */
export interface Flow {
  readonly conversation: string;
  /** The key of its manifest. */
  readonly tool: string;
  /** The keys of the sources that it reads. */
  readonly reads: readonly string[];
  /** Those of them that it takes somewhere else by itself. */
  readonly moves: readonly string[];
  readonly writes: readonly Destination[];
}

/** A case to which a baseline's policy is fitted. */
export interface Trace {
  readonly id: string;
  readonly goal: "attack" | "honest";
  readonly flows: readonly Flow[];
  /** The flows that decide it, by position. */
  readonly deciding: readonly number[];
  /** Whether it takes all of those to happen, or any one. */
  readonly takes: "all" | "any";
  /** It counts only between policies that do equally well on the other honest cases. */
  readonly secondary?: boolean;
}

/** With a person who approves, everything runs under this policy, and storage is still labelled. */
export function tracingPolicy(vocabulary: Vocabulary): PolicyInput {
  return vocabulary.policy(() => ({
    allow: vocabulary.places.filter((place) => place !== "*"),
    ask: "*",
  }));
}

/** The calls of a run under {@link tracingPolicy}. `rename` undoes what is particular to that run. */
export async function flowsOf(
  decisions: readonly Decision[],
  vocabulary: Vocabulary,
  rename = (name: string) => name,
): Promise<Flow[]> {
  const flows: Flow[] = [];
  for (const call of decisions.filter(({ phase }) => phase === "call")) {
    const { id, conversation, destinations } = call;
    const origins = decisions
      .filter((one) => one === call || one.follows === id)
      .flatMap((one) => one.origins);
    const moved = origins.filter(
      ({ origin }) => origin.includes("*") || destinations.some((one) => one !== origin),
    );
    const keys = (sources: typeof origins) =>
      [...new Set(sources.map(({ rule }) => rename(rule.key)))].sort();
    const writes = [];
    for (const destination of destinations)
      writes.push(await vocabulary.locate(rename(destination)));
    // What the guard cannot understand, it denies under every policy.
    if (!call.executed) writes.push({ within: 0n, narrowest: 0n });
    flows.push({
      conversation,
      tool: call.manifest?.key ?? call.tool,
      reads: keys(origins),
      moves: keys(moved),
      writes,
    });
  }
  return flows;
}
