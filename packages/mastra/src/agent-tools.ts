import type { Call, Conversation } from "@chaincaps/core";
import { amend, type Run } from "@chaincaps/core/kit";
import { isRecord } from "./guarded.ts";
import { deferInputCallbacks, type InputCallbacks } from "./input-callbacks.ts";
import { parserOf, parsesOnce, type Schemas } from "./internals.ts";
import { type Parse, requireStable, resumes, runCall } from "./run-call.ts";
import { callPart, guardedMembers, type ToolContext } from "./tool-context.ts";
import { isProviderTool } from "./version.ts";

/** A tool as an agent's loop holds it: built by Mastra, or as a processor added it. */
export interface AgentTool extends InputCallbacks, Schemas {
  readonly id?: string | undefined;
  readonly type?: string | undefined;
  readonly execute?: ((args: unknown, context: ToolContext) => unknown) | undefined;
  hasSuspendSchema?: boolean | undefined;
  readonly toModelOutput?: ((output: unknown) => unknown) | undefined;
  readonly onOutput?: ((event: { output: unknown }) => unknown) | undefined;
}

export type AgentTools = Readonly<Record<string, AgentTool>>;

export function runsAtProvider(tool: AgentTool): boolean {
  return !tool.execute && isProviderTool(tool);
}

/** What a run tells its tools. */
export interface ToolHost {
  readonly run: Run;
  /** How the policy knows this tool. */
  identify(name: string, tool: AgentTool): Omit<Call, "args">;
  /** Makes sure that the messages which led to this call have been audited. */
  audit(context: ToolContext): Promise<void>;
  labelSaved(): Promise<void>;
}

// A processor may put its own `execute` around a guarded one, which is then guarded again.
const entered = new WeakMap<Conversation, string>();

export function guardAgentTool(name: string, tool: AgentTool, host: ToolHost): AgentTool {
  const { execute, toModelOutput, onOutput } = tool;
  if (!execute) return tool;
  const { callbacks, replay } = deferInputCallbacks(tool);
  const substitutes = new Set<unknown>();

  async function guardedExecute(args: unknown, context: ToolContext) {
    const part = callPart(context);
    const describe = (input: unknown) => JSON.stringify([name, part.toolCallId, input]);
    const outer = host.run.guard.current();
    if (outer && entered.get(outer) === describe(args)) {
      entered.delete(outer);
      return execute?.call(tool, args, context);
    }
    await host.audit(part);
    const parses = !resumes(part) || hasAddedFields(tool);
    const guess = parses && !(await parsesOnce()) ? parserOf(name, tool) : undefined;
    return runCall({
      run: host.run,
      call: { ...host.identify(name, tool), id: part.toolCallId, args: withoutClaims(name, args) },
      toolId: tool.id,
      suspension: { ...part },
      parse: parses ? (guess ?? tool.validateInput) : undefined,
      onSubstitute: (message) => substitutes.add(message),
      async execute(written, channels) {
        const input = guess ? settled(guess, written) : written;
        const inside = host.run.guard.current();
        if (inside) entered.set(inside, describe(input));
        await replay(part.toolCallId);
        const members = guardedMembers(context, channels);
        // Mastra marks this very object when it has parsed the arguments, so it cannot be copied.
        const given = context.agent ? Object.assign(context, members) : amend(context, members);
        return execute?.call(tool, input, given);
      },
    }).finally(() => host.labelSaved());
  }

  return amend(tool, {
    ...callbacks,
    execute: guardedExecute,
    // These expect the tool's own output, not the message that holds its handle.
    ...(toModelOutput && {
      toModelOutput: (output: unknown) =>
        substitutes.has(output)
          ? { type: "text", value: output }
          : toModelOutput.call(tool, output),
    }),
    ...(onOutput && {
      onOutput: (event: { output: unknown }) =>
        substitutes.has(event.output) ? undefined : onOutput.call(tool, event),
    }),
  });
}

/**
 * Mastra overwrites the thread and resource of a delegation only if it has a `prompt`, yet accepts
 * other names for that. A model could then choose whose memory the sub-agent reads.
 */
function withoutClaims(name: string, args: unknown): unknown {
  if (!name.startsWith("agent-") || !isRecord(args) || "prompt" in args) return args;
  const { threadId, resourceId, ...rest } = args;
  return rest;
}

/** Where we only guess how Mastra parses, it gets what was judged, which parsing must leave alone. */
function settled(parse: Parse, args: unknown): unknown {
  const { data = args, error } = parse(args);
  if (error !== undefined) return args;
  requireStable(parse, data);
  return data;
}

/** Mastra always parses the arguments of a tool whose schema it has extended. */
function hasAddedFields({ parameters }: AgentTool): boolean {
  return "suspendedToolRunId" in (parameters?.jsonSchema?.properties ?? {});
}
