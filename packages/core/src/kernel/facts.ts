import type { Restriction } from "../budget/restriction.ts";
import type { Region } from "../scope/region.ts";
import { fingerprint } from "../text/digest.ts";
import { memo } from "../text/values.ts";
import { deciding, type Finding } from "./findings.ts";

/** One thing that is true of a conversation. Facts are only ever added. */
export type Fact =
  | {
      readonly is: "restriction";
      readonly restriction: Restriction;
      /** On loading: what today's policy adds to it, for the same origin. */
      readonly today?: readonly Restriction[];
    }
  /** A message of the history that we have a record of. */
  | { readonly is: "seen"; readonly id: number }
  | { readonly is: "named" | "known" | "linked"; readonly destination: Region }
  /** One call of a tool that has a cap. `tool` is the key of its manifest. */
  | { readonly is: "called"; readonly tool: string; readonly id: string }
  /** The user's own words, kept only if `$named` is used for a kind other than email and url. */
  | { readonly is: "said"; readonly text: string }
  /** An approval was requested for the call with this binding. */
  | { readonly is: "asked"; readonly binding: string; readonly request: string }
  /** A person lifted the restrictions with these ids, for one destination. */
  | {
      readonly is: "grant";
      readonly destination: string;
      readonly over: readonly string[];
      readonly request: string;
    }
  /** So that a conversation with nothing but sealed values is listed, and gets deleted. */
  | { readonly is: "sealed" }
  | { readonly is: "parent" | "child"; readonly conversation: string };

/** Ids under which messages of the history are recorded. */
export const seenId = {
  call: (id: string) => fingerprint(id, 1),
  result: (id: string) => fingerprint(id, 2),
  text: (text: string) => fingerprint(text.trim(), 3),
};

export function seen(id: number): Fact {
  return { is: "seen", id };
}

/** The record that a call has had its answer, be that its result or the guard's own words. */
export function answered(callId: string | undefined): Fact[] {
  return callId === undefined ? [] : [seen(seenId.result(callId))];
}

export function restrictedBy(restriction: Restriction): Fact {
  return { is: "restriction", restriction };
}

/** An approval for the rest of the conversation lifts just what the person was asked about, if that is certain. */
export function grantsFor(findings: readonly Finding[], request: string): Fact[] {
  const over = new Map<string, string[]>();
  for (const { write, restriction } of deciding(findings)) {
    if (write && restriction && !write.doubt)
      memo(over, write.region.text, () => []).push(restriction.id);
  }
  return [...over].map(([destination, ids]) => ({ is: "grant", destination, over: ids, request }));
}
