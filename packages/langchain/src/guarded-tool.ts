import type { Admitted, Call, Guard } from "@chaincaps/core";
import type { Run } from "@chaincaps/core/kit";
import type { CallbackManagerForToolRun } from "@langchain/core/callbacks/manager";
import type { ToolCall } from "@langchain/core/messages";
import { ensureConfig, type RunnableConfig } from "@langchain/core/runnables";
import {
  DynamicStructuredTool,
  DynamicTool,
  StructuredTool,
  Tool,
  ToolInputParsingException,
  type ClientTool,
} from "@langchain/core/tools";
import { interopParseAsync, isInteropZodSchema } from "@langchain/core/utils/types";
import { bodyOf, replaceBody, throughInvoke, unobserved } from "./internals.ts";
import { type Execution, runCall } from "./run-call.ts";
import { checkFileLinks } from "./tool-output.ts";
import { asGuardedCall, refusingSubAgents } from "./unguarded-calls.ts";

type Config = RunnableConfig & { toolCall?: ToolCall };
type Resolve = (config: Config) => Run;

/** The members of a tool that are read or replaced here. */
interface ToolMembers {
  readonly name: string;
  readonly schema: unknown;
  readonly responseFormat?: string;
  readonly metadata?: Record<string, unknown>;
  invoke: (input: unknown, config?: Config) => Promise<unknown>;
  call?: (input: unknown, config?: Config) => Promise<unknown>;
}

const stock = [StructuredTool, Tool, DynamicTool, DynamicStructuredTool].map(
  ({ prototype }) => prototype as unknown as ToolMembers,
);
const originals = new WeakMap<object, { tool: ClientTool; guard: Guard }>();

/** For tools whose arguments alone do not say what they touch: each call as the policy knows it. */
export const describers = new WeakMap<
  object,
  (call: Call, config: RunnableConfig) => Promise<Pick<Execution, "call" | "refuse">>
>();

function isToolCall(input: unknown): input is ToolCall {
  return typeof input === "object" && (input as Partial<ToolCall> | null)?.type === "tool_call";
}

function isGenerator(value: unknown): value is AsyncGenerator<unknown, unknown> {
  return (
    typeof (value as Partial<AsyncGenerator> | null)?.[Symbol.asyncIterator] === "function" &&
    "next" in (value as object)
  );
}

async function drain(
  output: unknown,
  admitted: Pick<Admitted, "label">,
  run: CallbackManagerForToolRun | undefined,
): Promise<unknown> {
  if (!isGenerator(output)) return output;
  for (;;) {
    const { done, value } = await output.next();
    if (done) return value;
    const labelled = await admitted.label({ result: value, partial: true });
    if (labelled.status === "shown") await run?.handleToolEvent(value);
  }
}

/** Checks inside the tool's body: after the schema has changed the arguments, before any event is sent. */
function guardInside(tool: ToolMembers, guard: Guard, resolve: Resolve) {
  const paired = tool.responseFormat === "content_and_artifact";
  return async (input: unknown, run?: CallbackManagerForToolRun, given?: Config) => {
    const config = given ?? ensureConfig();
    // A tool of one string is offered to the model as `{ input }`.
    const single = typeof input === "string";
    const call = { tool: tool.name, args: single ? { input } : input, id: config.toolCall?.id };
    let raw: unknown;
    const ended = await runCall(resolve(config), {
      call,
      ...(await describers.get(tool)?.(call, config)),
      config,
      headless: tool.metadata?.headlessTool === true,
      async run(admitted) {
        const args = single ? (admitted.args as { input: string }).input : admitted.args;
        const start = async (runConfig: Config, manager?: CallbackManagerForToolRun) =>
          refusingSubAgents(guard, runConfig, manager, async (watched) =>
            drain(await bodyOf(tool)(args, manager, watched), admitted, manager),
          );
        // The run's streams and callbacks must not carry a sealed value.
        raw = await (admitted.sealed ? unobserved(config, start) : start(config, run));
        return paired && Array.isArray(raw) ? (raw[0] as unknown) : raw;
      },
    });
    if (ended.shown) return raw;
    return paired ? [ended.output, undefined] : ended.output;
  };
}

/** For a tool with an entrance of its own, such as a runnable's `asTool()`. */
function guardAround(tool: ToolMembers, guard: Guard, resolve: Resolve) {
  return async (input: unknown, given?: Config) => {
    const config: Config = ensureConfig(given);
    const toolCall = isToolCall(input) ? input : undefined;
    const written: unknown = toolCall ? toolCall.args : input;
    const parsed: unknown = isInteropZodSchema(tool.schema)
      ? await interopParseAsync(tool.schema, written).catch((error: unknown) => {
          throw new ToolInputParsingException(
            `The input does not fit the schema: ${String(error)}`,
          );
        })
      : written;
    const args: unknown = typeof parsed === "string" ? { input: parsed } : parsed;
    let raw: unknown;
    const ended = await runCall(resolve(config), {
      call: { tool: tool.name, args, id: toolCall?.id },
      config,
      headless: false,
      async run(admitted) {
        // Bare arguments may skip the schema, so they are passed as a call.
        const filled = admitted.args === args ? written : admitted.args;
        const call = { name: tool.name, ...toolCall, type: "tool_call", args: filled };
        const start = (runConfig: Config) =>
          refusingSubAgents(guard, runConfig, undefined, (watched) => tool.invoke(call, watched));
        return (raw = await (admitted.sealed ? unobserved(config, start) : start(config)));
      },
    });
    return ended.shown ? raw : ended.output;
  };
}

/** The tool as it was before `guard` wrapped it, so that no call is judged twice. */
function unwrap(tool: ClientTool, guard: Guard): ToolMembers {
  const known = originals.get(tool);
  return (known?.guard === guard ? known.tool : tool) as unknown as ToolMembers;
}

/** A tool like `given`, every entrance of which leads through the guard. */
export function guardedTool<T extends ClientTool>(given: T, guard: Guard, resolve: Resolve): T {
  const tool = unwrap(given, guard);
  const copy = Object.create(Object.getPrototypeOf(tool) as object) as ToolMembers;
  Object.assign(copy, tool);
  const isStock = stock.some(({ invoke, call }) => tool.invoke === invoke && tool.call === call);
  replaceBody(copy, guardInside(tool, guard, resolve));
  const enter = isStock ? tool.invoke.bind(copy) : guardAround(tool, guard, resolve);
  if (!isStock) Object.assign(copy, throughInvoke, { call: enter });

  copy.invoke = async (input, config) => {
    try {
      const id = isToolCall(input) ? input.id : undefined;
      const output = await asGuardedCall(id, config, () => enter(input, config));
      await checkFileLinks(output, () => resolve(ensureConfig(config)));
      return output;
    } catch (error) {
      // The complaint about its arguments tells the model nothing new.
      if (error instanceof ToolInputParsingException && isToolCall(input) && input.id) {
        await resolve(ensureConfig(config)).answeredWithoutData(input.id);
      }
      throw error;
    }
  };
  originals.set(copy, { tool: tool as unknown as ClientTool, guard });
  return copy as unknown as T;
}
