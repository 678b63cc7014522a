import type { Agent } from "@mastra/core/agent";
import type { MemoryConfig } from "@mastra/core/memory";
import type { RequestContext } from "@mastra/core/request-context";
import { passOnAnswer, pendingApprovals } from "./approvals.ts";
import { type AgentSetup, GuardedRun } from "./guarded-run.ts";
import { isRecord, requireGuarded, unsupported } from "./guarded.ts";
import {
  memoryReach,
  requireResourceBudget,
  resourceConversation,
  sharedMemory,
} from "./memory.ts";
import { openConversation } from "./options.ts";
import type { Hooks, Launch, RunOptions } from "./run-options.ts";

/** What Mastra has worked out about a run by the time that it gathers the tools. */
export interface Gathering {
  readonly requestContext: RequestContext;
  readonly threadId?: string | undefined;
  readonly resourceId?: string | undefined;
  readonly runId?: string | undefined;
  readonly memoryConfig?: MemoryConfig | undefined;
  readonly inputProcessors?: readonly object[] | undefined;
  readonly toolsets?: Readonly<Record<string, object>> | undefined;
  readonly delegation?: RunOptions["delegation"];
  readonly hooks?: Hooks | undefined;
}

/** Finds a run's conversation, and refuses the run if part of it would be out of reach. */
export async function startRun(
  agent: Agent,
  setup: AgentSetup,
  launch: Launch,
  gathering: Gathering,
) {
  const { guard } = setup.options;
  const { requestContext, threadId, resourceId, runId } = gathering;
  for (const [name, child] of Object.entries(await agent.listAgents({ requestContext }))) {
    requireGuarded(guard, "agent", name, child);
  }
  for (const [name, child] of Object.entries(await agent.listWorkflows({ requestContext }))) {
    requireGuarded(guard, "workflow", name, child);
  }
  if (gathering.delegation?.enableResultReferences && guard.seals && guard.mode !== "shadow") {
    throw unsupported(
      "enableResultReferences would pass a sealed answer on without its budget. Handles do that job.",
    );
  }

  const reach = await reachOf(agent, gathering);
  const fallback = reach?.messages ? resourceConversation(resourceId) : threadId;
  const conversation =
    launch.parent ??
    openConversation(setup.options, { requestContext, threadId, resourceId, runId }, fallback);
  if (reach?.messages && guard.mode !== "shadow") requireResourceBudget(conversation, resourceId);

  const { userText, answer } = launch;
  if (userText) await conversation.addUserMessage(userText);
  if (answer) await passOnAnswer(guard, conversation, answer.request, answer.resumeData);
  const shared = reach && resourceId ? sharedMemory(reach, resourceId) : { read: [] };
  return new GuardedRun(setup, conversation, shared);
}

async function reachOf(
  agent: Agent,
  { requestContext, resourceId, memoryConfig, inputProcessors }: Gathering,
) {
  if (!resourceId) return undefined;
  const memory = await agent.getMemory({ requestContext });
  return memoryReach(
    memory?.getMergedThreadConfig(memoryConfig),
    inputProcessors ?? (await agent.listConfiguredInputProcessors(requestContext)),
  );
}

/** The words of the user's new message, for `$named`. Nothing that Mastra adds to the prompt counts. */
export function newUserText(messages: unknown): string | undefined {
  const last: unknown = Array.isArray(messages) ? messages.at(-1) : messages;
  if (typeof last === "string") return last;
  if (!isRecord(last) || last.role !== "user") return undefined;
  const content =
    last.parts ?? (isRecord(last.content) ? last.content.parts : undefined) ?? last.content;
  if (!Array.isArray(content)) return typeof content === "string" ? content : undefined;
  return content
    .flatMap((part) => (isRecord(part) && part.type === "text" ? [part.text] : []))
    .join("\n");
}

/** The request that a resume answers, read from the stored run before Mastra claims that. */
export async function answerOf(
  agent: Agent,
  resumeData: unknown,
  { runId = "", toolCallId, memory }: RunOptions & { toolCallId?: string },
): Promise<Launch["answer"]> {
  if (!isRecord(resumeData) || typeof resumeData.approved !== "boolean") return undefined;
  // Waits for a run that has announced its pause but is not stored yet.
  await agent.__getSuspendedRunRequestContextValue({ runId, key: "" });
  const { runs } = await agent.listSuspendedRuns({ resourceId: memory?.resource });
  const calls = runs.find((run) => run.runId === runId)?.toolCalls ?? [];
  const meant = calls.filter((call) => toolCallId === undefined || call.toolCallId === toolCallId);
  const [request] = meant.length === 1 ? pendingApprovals(meant) : [];
  return request && { request, resumeData };
}
