import type { Call } from "../api/call.ts";
import type { Decision } from "../api/decision.ts";
import { ChainCapsError } from "../errors.ts";
import type { DecisionListener, Runtime, Scene } from "../shell/scene.ts";
import { randomHex } from "../text/digest.ts";

let processId: string | undefined;
let count = 0;
const clock = { ms: NaN, text: "", second: NaN, secondText: "" };

// Formatting a date is slow, so it is done once a second.
function now(): string {
  const ms = Date.now();
  if (ms === clock.ms) return clock.text;
  const second = Math.floor(ms / 1000);
  if (second !== clock.second) {
    clock.second = second;
    clock.secondText = new Date(ms).toISOString().slice(0, -4);
  }
  clock.ms = ms;
  return (clock.text = `${clock.secondText}${String(ms - second * 1000).padStart(3, "0")}Z`);
}

type Common =
  "version" | "id" | "time" | "conversation" | "server" | "tool" | "callId" | "policy" | "enforced";
type Lists = "destinations" | "origins" | "lineage" | "reasons" | "routes";
export type DecisionFields = Omit<Decision, Common | Lists> & Partial<Pick<Decision, Lists>>;

const NONE: readonly never[] = [];

export function decisionOf(
  { runtime, session }: Scene,
  call: Omit<Call, "args">,
  fields: DecisionFields,
): Decision {
  const tool: unknown = call.tool;
  return {
    version: 1,
    id: `${(processId ??= randomHex(8))}-${(++count).toString(36)}`,
    time: now(),
    phase: fields.phase,
    follows: fields.follows,
    conversation: session.id,
    child: fields.child,
    server: call.server,
    tool: typeof tool === "string" ? tool.slice(0, 256) : "",
    callId: call.id,
    policy: runtime.rules.policy.hash,
    verdict: fields.verdict,
    code: fields.code,
    enforced: !runtime.shadow,
    executed: fields.executed,
    outcome: fields.outcome,
    manifest: fields.manifest,
    destinations: fields.destinations ?? NONE,
    origins: fields.origins ?? NONE,
    lineage: fields.lineage ?? NONE,
    reasons: fields.reasons ?? NONE,
    routes: fields.routes ?? NONE,
    approval: fields.approval,
  };
}

async function waitForRest(
  heard: unknown,
  rest: readonly DecisionListener[],
  decision: Decision,
): Promise<void> {
  const failures: unknown[] = [];
  for (const listener of [() => heard, ...rest]) {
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

/** Like {@link announce}, but makes no promise if every listener is done at once. */
export function tell({ listeners }: Runtime, decision: Decision): Promise<void> | undefined {
  let told = 0;
  for (const listener of listeners) {
    told++;
    let heard: unknown;
    try {
      heard = listener(decision);
    } catch (error) {
      heard = Promise.reject(error as Error);
    }
    if (heard !== undefined) return waitForRest(heard, listeners.slice(told), decision);
  }
  return undefined;
}

/** Tells every listener, and rejects if one of them failed. */
export async function announce(runtime: Runtime, decision: Decision): Promise<void> {
  await tell(runtime, decision);
}

/** For a decision that already keeps everything out, so that a failed listener changes nothing. */
export async function announceRefusal(runtime: Runtime, decision: Decision): Promise<void> {
  await tell(runtime, decision)?.catch(() => undefined);
}
