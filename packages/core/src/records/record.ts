import type { Call } from "../api/call.ts";
import type { Decision, DecisionListener } from "../api/decision.ts";
import { ChainCapsError } from "../errors.ts";
import { randomHex } from "../random.ts";

type Common =
  "version" | "id" | "time" | "conversation" | "server" | "tool" | "callId" | "policy" | "enforced";
type Lists = "destinations" | "origins" | "lineage" | "reasons" | "routes";
export type DecisionFields = Omit<Decision, Common | Lists> & Partial<Pick<Decision, Lists>>;

/** What all records of one conversation have in common. */
export interface Heading extends Pick<Decision, "conversation" | "policy" | "enforced"> {
  /** Advice for the restrictions that a new conversation would get again, by their facts or `*`. */
  readonly recurring: Map<string, string>;
}

let processId: string | undefined;
let count = 0;
let latest = { ms: NaN, text: "" };

export function nextId(): string {
  return `${(processId ??= randomHex(8))}-${(++count).toString(36)}`;
}

// Formatting a date costs a tenth of a decision, and many fall into one millisecond.
export function now(): string {
  const ms = Date.now();
  if (ms !== latest.ms) latest = { ms, text: new Date(ms).toISOString() };
  return latest.text;
}

export function decisionOf(
  { conversation, policy, enforced }: Heading,
  call: Omit<Call, "args">,
  fields: DecisionFields,
): Decision {
  const tool: unknown = call.tool;
  return {
    version: 1,
    id: nextId(),
    time: now(),
    phase: fields.phase,
    follows: fields.follows,
    conversation,
    child: fields.child,
    server: call.server,
    tool: typeof tool === "string" ? tool.slice(0, 256) : "",
    callId: call.id,
    policy,
    verdict: fields.verdict,
    code: fields.code,
    enforced,
    executed: fields.executed,
    outcome: fields.outcome,
    manifest: fields.manifest,
    destinations: fields.destinations ?? [],
    origins: fields.origins ?? [],
    lineage: fields.lineage ?? [],
    reasons: fields.reasons ?? [],
    routes: fields.routes ?? [],
    approval: fields.approval,
  };
}

/** Tells every listener in turn, and rejects if one of them failed. */
export async function announce(listeners: readonly DecisionListener[], decision: Decision) {
  const failures: unknown[] = [];
  for (const listener of listeners) {
    try {
      await listener(decision);
    } catch (error) {
      failures.push(error);
    }
  }
  if (failures.length > 0) {
    throw new ChainCapsError("guard-error", "The decision could not be recorded.", {
      cause: failures[0],
    });
  }
}

/** For a decision that already keeps everything out, so that a failed listener changes nothing. */
export function announceRefusal(listeners: readonly DecisionListener[], decision: Decision) {
  return announce(listeners, decision).catch(() => undefined);
}
