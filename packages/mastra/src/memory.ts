import type { Call, ContextLabel } from "@chaincaps/core";
import { refuseUnguarded, type Run } from "@chaincaps/core/kit";
import type { MemoryConfig } from "@mastra/core/memory";
import { isRecord } from "./guarded.ts";

/** The ways in which one run's memory reaches other threads. */
export interface MemoryReach {
  /** Working memory is one document per resource, which a tool writes. */
  readonly working: boolean;
  /** Whole messages, or notes on them, reach the resource's other threads with no call at all. */
  readonly messages: boolean;
  readonly saves: boolean;
}

export function memoryReach(
  config: MemoryConfig | undefined,
  processors: readonly object[],
): MemoryReach {
  const { workingMemory, semanticRecall, observationalMemory } = (config ?? {}) as Record<
    string,
    unknown
  >;
  const byHand = (id: string) =>
    processors.some((one) => isRecord(one) && one.id === id && isShared(one.options ?? one));
  const working = isShared(workingMemory) || byHand("working-memory");
  const observes = isOn(observationalMemory);
  const { scope, retrieval } = isRecord(observationalMemory) ? observationalMemory : ({} as never);
  // An observer can write the working memory too.
  const observed = observes && (scope === "resource" || isShared(retrieval) || working);
  const messages = isShared(semanticRecall) || byHand("semantic-recall") || observed;
  return { working, messages, saves: config !== undefined };
}

function isOn(setting: unknown): boolean {
  return isRecord(setting) ? setting.enabled !== false : setting === true;
}

/** These settings span the resource unless they say otherwise. */
function isShared(setting: unknown): boolean {
  return isOn(setting) && !(isRecord(setting) && setting.scope === "thread");
}

/** The default conversation of all threads whose messages reach each other. */
export function resourceConversation(resourceId: string | undefined): string | undefined {
  return resourceId ? `resource:${resourceId}` : undefined;
}

export function requireResourceBudget(
  { guard, conversation: { id, nested } }: Run,
  resourceId: string | undefined,
) {
  const own = resourceConversation(resourceId);
  // Mastra gives a sub-agent its parent's resource with a suffix.
  if (own === undefined || own === id || (nested && own.startsWith(`${id}-`))) return;
  refuseUnguarded(
    guard,
    "This agent's memory carries messages between threads, so they must share one budget. Set " +
      'scope: "thread" on that memory, or use the conversation "resource:<resource id>", the default.',
  );
}

/** The parts of a resource's memory that a run shares with other conversations, named as storage. */
export interface SharedMemory {
  /** What Mastra puts in the prompt. */
  readonly read: readonly string[];
  /** A new thread gets all that again, so starting one cures no denial. */
  readonly recurring?: ContextLabel["recurring"];
  /** What the model writes with a tool. */
  readonly working?: string | undefined;
  /** Where Mastra saves the messages, which another agent may recall. */
  readonly saved?: string | undefined;
}

const workingMemory =
  "That data is in this user's working memory, so a new thread gets it too. Whoever runs this " +
  "application can empty that memory and forget its label; a new thread is then free of it.";
const sharedThreads =
  "This user's threads recall each other and share one budget, so a new thread gets that data too. " +
  "Whoever runs this application can delete the user's threads and reset that conversation.";

export function sharedMemory(reach: MemoryReach, resourceId: string): SharedMemory {
  const escape = (char: string) => `_${char.charCodeAt(0).toString(16).padStart(4, "0")}`;
  const root = `memory:mastra/${resourceId.replace(/[^a-z0-9-]/g, escape)}`;
  const working = reach.working ? `${root}/working` : undefined;
  const messages = `${root}/messages`;
  return {
    read: [...(working ? [working] : []), ...(reach.messages ? [messages] : [])],
    recurring: { all: reach.messages, advice: reach.messages ? sharedThreads : workingMemory },
    working,
    // Runs that recall share one budget already, and a stored label would freeze its `$named`.
    saved: reach.saves && !reach.messages ? messages : undefined,
  };
}

/** Under a name of its own, so that no manifest for the tool can leave the write out. */
export function workingMemoryCall(name: string, stored: string | undefined) {
  if (name !== "updateWorkingMemory" && name !== "setWorkingMemory") return undefined;
  const manifest = { writes: stored === undefined ? [] : [stored] };
  return { tool: "mastra:working-memory", manifest } satisfies Omit<Call, "args">;
}
