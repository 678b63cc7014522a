import type { Call, Conversation } from "@chaincaps/core";
import type { MemoryConfig } from "@mastra/core/memory";
import { isRecord, unsupported } from "./guarded.ts";

/** The ways in which one run's memory reaches other threads. */
export interface MemoryReach {
  /** Working memory is one document per resource, which a tool writes. */
  readonly working: boolean;
  /** Whole messages, or notes on them, reach the resource's other threads with no call at all. */
  readonly messages: boolean;
}

export function memoryReach(config: MemoryConfig, processors: readonly object[]): MemoryReach {
  const { workingMemory, semanticRecall, observationalMemory } = config as Record<string, unknown>;
  const byHand = (id: string) =>
    processors.some((one) => isRecord(one) && one.id === id && isShared(one.options ?? one));
  const working = isShared(workingMemory) || byHand("working-memory");
  const observes = isOn(observationalMemory);
  const { scope, retrieval } = isRecord(observationalMemory) ? observationalMemory : ({} as never);
  // An observer can write the working memory too.
  const observed = observes && (scope === "resource" || isShared(retrieval) || working);
  return { working, messages: isShared(semanticRecall) || byHand("semantic-recall") || observed };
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
  { id, nested }: Conversation,
  resourceId: string | undefined,
) {
  const own = resourceConversation(resourceId);
  // Mastra gives a sub-agent its parent's resource with a suffix.
  if (own === undefined || own === id || (nested && own.startsWith(`${id}-`))) return;
  throw unsupported(
    "This agent's memory carries messages between threads, so they must share one budget. Set " +
      'scope: "thread" on that memory, or use the conversation "resource:<resource id>", the default.',
  );
}

/** Working memory as a storage resource, so that it carries the labels of those who wrote it. */
export function workingMemoryName(resourceId: string): string {
  const escape = (char: string) => `_${char.charCodeAt(0).toString(16).padStart(4, "0")}`;
  return `memory:mastra/${resourceId.replace(/[^a-z0-9-]/g, escape)}`;
}

/** Under a name of its own, so that no manifest for the tool can leave the write out. */
export function workingMemoryCall(name: string, stored: string | undefined) {
  if (name !== "updateWorkingMemory" && name !== "setWorkingMemory") return undefined;
  const manifest = { writes: stored === undefined ? [] : [stored] };
  return { tool: "mastra:working-memory", manifest } satisfies Omit<Call, "args">;
}
