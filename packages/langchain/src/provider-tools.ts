import type { Conversation } from "@chaincaps/core";
import { Runnable } from "@langchain/core/runnables";

interface Definition {
  readonly type?: unknown;
  readonly name?: unknown;
}

/** Keys by which the providers' formats declare a function that the application runs. */
const functionKeys = ["function", "functionDeclarations", "toolSpec", "input_schema", "schema"];

/** Whether the model's provider would run this tool, where no hook of ours sees the call. */
export function runsAtProvider(tool: object): boolean {
  if (Runnable.isRunnable(tool)) return false;
  const { type } = tool as Definition;
  if (type === "function" || type === "custom") return false;
  return type !== undefined || !functionKeys.some((key) => key in tool);
}

export function nameOf(tool: object): string {
  const { name, type } = tool as Definition;
  return [name, type, ...Object.keys(tool)].find((key) => typeof key === "string") ?? "";
}

/** Its calls cannot be stopped, so a provider's tool is offered only while any call is allowed. */
export async function mayOffer(conversation: Conversation, tool: object): Promise<boolean> {
  const { verdict } = await conversation.check({ tool: nameOf(tool), args: {} });
  return verdict === "allow";
}
