// Between a prompt in the provider protocol and the kit's messages.
import type { Call, Substitute } from "@chaincaps/core";
import type { Message, Prepared, Run, ToolInfo } from "@chaincaps/core/kit";
import { withoutForbiddenFiles } from "./file-links.ts";
import { fileMarker, type PromptMessage, type PromptPart } from "./parts.ts";

/** What only the adapter knows about a prompt. */
export interface PromptFacts<Given> {
  readonly clientTools: { has(name: string): boolean };
  /** How the policy knows a tool, if not by its name alone. */
  readonly identify?: (name: string) => Omit<Call, "args">;
  /** Whether something other than the user made this message in the user's role. */
  readonly isSynthetic?: (message: Given) => boolean;
}

/**
 * Marks a call that the client will run. The history keeps its real result even if the model got a
 * substitute, so later runs must know it for a client's, also those that lack the tool.
 */
export function asClientCall<Part extends object>(part: Part): Part {
  const { providerMetadata } = part as { providerMetadata?: object };
  return { ...part, providerMetadata: { ...providerMetadata, chaincaps: { client: true } } };
}

export function textOf({ content }: PromptMessage): string {
  if (typeof content === "string") return content;
  return content.flatMap(({ type, text = "" }) => (type === "text" ? [text] : [])).join("\n");
}

/** A message in the user's role. The AI SDK marks one that stands for earlier messages. */
export function fromUser(message: PromptMessage, isSynthetic = false): Message {
  return { role: isSynthetic || message.summary ? "summary" : "user", text: textOf(message) };
}

/** Such a call has a record already. If that is a lie it has none, and the audit deals with it. */
function neverRan({ type, value }: NonNullable<PromptPart["output"]>): boolean {
  if (type === "execution-denied") return true;
  return (
    type === "error-text" && /^(ChainCapsError|AI_InvalidToolInputError): /.test(String(value))
  );
}

function fromResult(
  part: PromptPart,
  calls: readonly PromptPart[],
  facts: PromptFacts<never>,
): Message {
  const { clientTools, identify = (tool: string) => ({ tool }) } = facts;
  const { toolCallId: callId = "", toolName: tool = "", output } = part;
  if (!output || neverRan(output)) return { role: "tool", callId };
  const { type, value } = output;
  const outcome = type.startsWith("error") ? { error: value } : { result: value };
  const made = (calls.length > 0 ? calls : [part]).map(({ toolName = tool, input: args }) => ({
    ...identify(toolName),
    args,
  }));
  const isClients =
    clientTools.has(tool) || calls.some((call) => call.providerOptions?.chaincaps?.client);
  return isClients
    ? { role: "client", callId, calls: made, outcome }
    : { role: "tool", callId, call: made.at(-1), outcome };
}

/** The kit's messages, each under the part of the prompt that it stands for. */
function translate<Given extends PromptMessage>(
  prompt: readonly Given[],
  facts: PromptFacts<Given>,
) {
  const messages = new Map<object, Message>();
  // For each id, the calls that have had it since its last result.
  const calls = new Map<string, PromptPart[]>();
  const answered = new Set<string>();
  for (const message of prompt) {
    const { role, content } = message;
    if (role === "system") continue;
    if (role === "user") messages.set(message, fromUser(message, facts.isSynthetic?.(message)));
    else if (typeof content === "string")
      messages.set(message, { role: "assistant", text: content });
    else {
      for (const part of content) {
        const { type, text, toolCallId: id = "" } = part;
        if (type === "tool-call") {
          calls.set(id, answered.delete(id) ? [part] : [...(calls.get(id) ?? []), part]);
          messages.set(part, { role: "assistant", callIds: [id] });
        } else if (type === "tool-result") {
          answered.add(id);
          messages.set(part, fromResult(part, calls.get(id) ?? [], facts));
        } else if (type === "text" || type === "reasoning") {
          messages.set(part, { role: "assistant", text });
        } else if (type === "file" || type === "reasoning-file" || type === "custom") {
          messages.set(part, { role: "assistant", text: fileMarker });
        }
      }
    }
  }
  return messages;
}

/** A copy of the prompt with these parts in place of others. */
function withParts<Given extends PromptMessage>(
  prompt: readonly Given[],
  changed: Map<object, object>,
) {
  return prompt.map((message) => {
    const { content } = message;
    if (typeof content === "string" || !content.some((part) => changed.has(part))) return message;
    return { ...message, content: content.map((part) => changed.get(part) ?? part) };
  });
}

function substitutes(messages: Map<object, Message>, replace: ReadonlyMap<Message, Substitute>) {
  const changed = new Map<object, object>();
  for (const [part, message] of messages) {
    const substitute = replace.get(message);
    if (!substitute) continue;
    const { type, toolCallId, toolName } = part as PromptPart;
    const output = { type: substitute.isError ? "error-text" : "text", value: substitute.message };
    // Other members can hold the result again, in another form.
    changed.set(part, { type, toolCallId, toolName, output });
  }
  return changed;
}

/** Labels the clients' results in a prompt, and takes out those that the model may not see. */
export async function labelClientResults<Given extends PromptMessage>(
  run: Run,
  prompt: readonly Given[],
  clientTools: { has(name: string): boolean },
): Promise<Given[]> {
  const messages = translate(prompt, { clientTools });
  const replace = await run.labelClientResults([...messages.values()]);
  return withParts(prompt, substitutes(messages, replace));
}

/** Labels and audits a prompt, and returns it as the model may get it. */
export async function guardPrompt<Given extends PromptMessage, Tool extends ToolInfo>(
  run: Run,
  prompt: readonly Given[],
  facts: PromptFacts<Given>,
  tools: readonly Tool[] = [],
): Promise<Omit<Prepared<Tool>, "replace"> & { prompt: Given[] }> {
  const messages = translate(prompt, facts);
  const { replace, offer, reply } = await run.beforeModel([...messages.values()], tools);
  const changed = substitutes(messages, replace);
  for (const part of messages.keys()) {
    const { output } = part as PromptPart;
    if (changed.has(part) || output?.type !== "content" || !Array.isArray(output.value)) continue;
    const value = await withoutForbiddenFiles(run, output.value);
    changed.set(part, { ...part, output: { ...output, value } });
  }
  return { prompt: withParts(prompt, changed), offer, reply };
}

interface ToolParams<Tool> {
  readonly tools?: readonly Tool[] | undefined;
  readonly toolChoice?: { readonly type: string; readonly toolName?: string } | undefined;
}

/** A request with only some of its tools, and no choice of one that is gone. */
export function withTools<Params extends ToolParams<{ readonly name: string }>>(
  params: Params,
  keep: (tool: NonNullable<Params["tools"]>[number]) => boolean,
): Params {
  const tools = params.tools?.filter(keep) ?? [];
  if (tools.length === (params.tools?.length ?? 0)) return params;
  if (tools.length === 0) return { ...params, tools: undefined, toolChoice: undefined };
  const chosen = params.toolChoice?.toolName;
  const isGone = chosen !== undefined && !tools.some(({ name }) => name === chosen);
  return { ...params, tools, toolChoice: isGone ? { type: "none" } : params.toolChoice };
}
