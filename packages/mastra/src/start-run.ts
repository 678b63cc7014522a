import { type Message, refuseUnguarded } from "@chaincaps/core/kit";
import { fromUser, type PromptMessage } from "@chaincaps/reply/language-model";
import type { Agent } from "@mastra/core/agent";
import { passOnAnswer, pendingApprovals } from "./approvals.ts";
import { type AgentSetup, GuardedRun } from "./guarded-run.ts";
import { isRecord, requireGuarded } from "./guarded.ts";
import { type Gathering, type RunOptions, untilStored } from "./internals.ts";
import {
  memoryReach,
  requireResourceBudget,
  resourceConversation,
  sharedMemory,
} from "./memory.ts";
import { runOf } from "./options.ts";
import type { Launch } from "./run-options.ts";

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
  if (gathering.delegation?.enableResultReferences && guard.seals) {
    refuseUnguarded(
      guard,
      "enableResultReferences would pass a sealed answer on without its budget. Handles do that job.",
    );
  }

  const reach = await reachOf(agent, gathering);
  const id = reach?.messages ? resourceConversation(resourceId) : threadId;
  const { asCaller, isDelegated, given = [], answer } = launch;
  const context = { requestContext, threadId, resourceId, runId };
  const run = asCaller(() => runOf(setup.options, context, { id, isDelegated }));
  if (reach?.messages) requireResourceBudget(run, resourceId);

  run.hear(given);
  if (answer) await passOnAnswer(run, answer.request, answer.resumeData);
  const shared = reach && resourceId ? sharedMemory(reach, resourceId) : { read: [] };
  return new GuardedRun(setup, run, shared);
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

/** The user's new message, in any of the formats that Mastra takes. */
export function newUserMessage(messages: unknown): Message[] {
  const last: unknown = Array.isArray(messages) ? messages.at(-1) : messages;
  if (typeof last === "string") return [{ role: "user", text: last }];
  if (!isRecord(last) || last.role !== "user") return [];
  const content =
    last.parts ?? (isRecord(last.content) ? last.content.parts : undefined) ?? last.content;
  if (typeof content !== "string" && !Array.isArray(content)) return [];
  return [fromUser({ ...last, content } as PromptMessage)];
}

/** The request that a resume answers, read from the stored run before Mastra claims that. */
export async function answerOf(
  agent: Agent,
  resumeData: unknown,
  { runId = "", toolCallId, memory }: RunOptions & { toolCallId?: string },
): Promise<Launch["answer"]> {
  if (!isRecord(resumeData) || typeof resumeData.approved !== "boolean") return undefined;
  await untilStored(agent, runId);
  const { runs } = await agent.listSuspendedRuns({ resourceId: memory?.resource });
  const calls = runs.find((run) => run.runId === runId)?.toolCalls ?? [];
  const meant = calls.filter((call) => toolCallId === undefined || call.toolCallId === toolCallId);
  const [request] = meant.length === 1 ? pendingApprovals(meant) : [];
  return request && { request, resumeData };
}
