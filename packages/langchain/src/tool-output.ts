import type { Outcome } from "@chaincaps/core";
import type { Run } from "@chaincaps/core/kit";
import { withoutForbiddenFiles } from "@chaincaps/reply/language-model";
import {
  coerceMessageLikeToMessage,
  ToolMessage,
  type BaseMessage,
  type BaseMessageLike,
} from "@langchain/core/messages";
import { isCommand, type Command } from "@langchain/langgraph";
import { addedByTool } from "./history.ts";
import { replaceContent } from "./internals.ts";

function updateOf(command: Command): Record<string, unknown> {
  const { update } = command;
  return Array.isArray(update) ? Object.fromEntries(update) : (update ?? {});
}

function messagesOf(command: Command): BaseMessage[] {
  const messages = [updateOf(command).messages ?? []].flat() as BaseMessageLike[];
  return messages.map(coerceMessageLikeToMessage);
}

/** What the guard is to label: the part of a tool's output that manifests describe. */
export function outcomeOf(output: unknown): Outcome {
  if (ToolMessage.isInstance(output)) {
    return output.status === "error" ? { error: output.content } : { result: output.content };
  }
  if (!isCommand(output)) return { result: output };
  const [only, ...others] = messagesOf(output);
  const alone = others.length === 0 && Object.keys(updateOf(output)).length === 1;
  // Anything more than one answer has no known shape, so `{result.x}` is a wildcard for it.
  return alone && ToolMessage.isInstance(only) ? outcomeOf(only) : { result: { command: output } };
}

/**
 * Marks the messages that a `Command` adds as a tool's, so that none passes for the user's.
 * Returns those whose text the tool's label now covers.
 */
export function markAddedMessages(output: unknown, known: readonly BaseMessage[]): BaseMessage[] {
  if (!isCommand(output) || updateOf(output).messages === undefined) return [];
  // A hand-off passes the whole history on.
  const old = new Set(known);
  const messages = messagesOf(output);
  const added = messages.filter(
    (message) => !old.has(message) && message.type !== "tool" && message.type !== "remove",
  );
  for (const message of added) {
    message.response_metadata = { ...message.response_metadata, [addedByTool]: true };
  }
  if (added.length > 0) output.update = { ...updateOf(output), messages };
  return added;
}

/** A hand-off passes the whole history on, so only the last answer is the tool's own. */
function answersIn(command: Command): BaseMessage[] {
  return messagesOf(command)
    .filter(({ type }) => type === "tool")
    .slice(-1);
}

/** Takes out of a tool's answer the files at URLs that the provider may not fetch, in place. */
export async function checkFileLinks(output: unknown, run: () => Run) {
  for (const message of isCommand(output) ? answersIn(output) : [output]) {
    if (!ToolMessage.isInstance(message) || typeof message.content === "string") continue;
    replaceContent(message, await withoutForbiddenFiles(run(), message.content));
  }
}
