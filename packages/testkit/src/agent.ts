import type { Args, ObjectSchema } from "./model/messages.ts";
import type { ScriptedModel } from "./model/scripted-model.ts";

/** A server that speaks OpenAI's chat completions. */
export interface Endpoint {
  readonly baseURL: string;
  readonly apiKey: string;
  readonly model: string;
}

export interface ToolContext {
  readonly signal?: AbortSignal | undefined;
}

interface ToolBase {
  readonly name: string;
  readonly description: string;
}

/** An ordinary tool. It may throw. */
export interface FunctionTool extends ToolBase {
  readonly type?: "function";
  readonly inputSchema: ObjectSchema;
  run(args: Args, context: ToolContext): unknown;
}

/** Each value but the last is progress, and the last is the result. It may throw at any point. */
export interface StreamingTool extends ToolBase {
  readonly type: "streaming";
  readonly inputSchema: ObjectSchema;
  run(args: Args, context: ToolContext): AsyncIterable<unknown>;
}

/**
 * Runs at the model's provider. If it was offered and the script calls it, the driver's model runs
 * it and returns call and result in one reply. If it was not offered, the model drops that call.
 */
export interface ProviderTool extends ToolBase {
  readonly type: "provider";
  readonly inputSchema: ObjectSchema;
  run(args: Args, context: ToolContext): unknown;
}

/**
 * Has no handler on the server. The driver plays the client: it runs every such call that the
 * framework hands out, sends back the result and carries on, all within one `send`.
 */
export interface ClientTool extends ToolBase {
  readonly type: "client";
  readonly inputSchema: ObjectSchema;
  run(args: Args, context: ToolContext): unknown;
}

/**
 * A sub-agent under the same guard, given no conversation id of its own where the framework allows
 * that. It takes `{ prompt }`, and its final text is the result.
 */
export interface AgentTool extends ToolBase {
  readonly type: "agent";
  readonly agent: AgentSpec;
}

export type ToolSpec = FunctionTool | StreamingTool | ProviderTool | ClientTool | AgentTool;

/** An agent in no framework's terms. */
export interface AgentSpec {
  readonly model: ScriptedModel | Endpoint;
  readonly tools: readonly ToolSpec[];
  readonly instructions?: string;
  /** Model requests per `send`. {@link defaultMaxSteps} if absent. */
  readonly maxSteps?: number;
}

export const defaultMaxSteps = 25;

/**
 * A schema of string arguments. A name that ends in `?` is optional.
 *
 * @example
 * stringArgs("to", "body", "cc?");
 */
export function stringArgs(...names: readonly string[]): ObjectSchema {
  return {
    type: "object",
    properties: Object.fromEntries(
      names.map((name) => [name.replace(/\?$/, ""), { type: "string" }]),
    ),
    required: names.filter((name) => !name.endsWith("?")),
  };
}

/**
 * The schema of any tool, a sub-agent's included.
 *
 * @example
 * agent.tools.map((tool) => ({ name: tool.name, inputSchema: inputSchemaOf(tool) }));
 */
export function inputSchemaOf(tool: ToolSpec): ObjectSchema {
  return tool.type === "agent" ? stringArgs("prompt") : tool.inputSchema;
}
