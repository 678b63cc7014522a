import type { Admission, AdmitOptions, Call } from "@chaincaps/core";
import { amend, errorFor, refuseHandles, type Run } from "@chaincaps/core/kit";
import type { Tool, ToolSet } from "ai";
import type { Admissions } from "./admissions.ts";
import { deferInputCallbacks, type ExecuteOptions } from "./input-callbacks.ts";
import { finalOutput, isAsyncIterable, runTool } from "./run-tool.ts";
import { acceptSealed } from "./substitute.ts";
import { callerOf } from "./tool-kind.ts";

export interface ToolHost {
  readonly run: Run;
  /** Absent for the tools that another tool calls: the SDK runs no hook before those. */
  readonly admissions?: Admissions;
}

/** The tool behind each guarded `execute`. The SDK copies tools, but keeps their functions. */
const originals = new WeakMap<object, Tool>();
/** What binding a tool that calls other tools gave. */
const callers = new WeakSet<Tool>();

/** A tool that runs only once it is admitted, whichever other hooks ran or did not. */
export function guardServerTool(name: string, tool: Tool, host: ToolHost): Tool {
  const { run, admissions } = host;
  const input = deferInputCallbacks(tool);
  const caller = callerOf(tool);

  function start(admission: Admission, options: ExecuteOptions): unknown {
    if (admission.status !== "admitted") return Promise.reject(errorFor(admission));
    return runTool(admission, () => tool.execute?.(admission.args, options));
  }

  async function admit(call: Call, held: Admission | undefined, options: ExecuteOptions) {
    const admission = held ?? (await run.admit(call, admitOptions(tool, call)));
    if (admission.status !== "admitted") return admission;
    try {
      await input.replay(call.args, options);
    } catch (error) {
      await admission.label({ error });
      throw error;
    }
    return admission;
  }

  function execute(args: unknown, options: ExecuteOptions): unknown {
    const call = { tool: name, args, id: admissions && options.toolCallId };
    const held = admissions?.take(call);
    if (held && !input.deferred) return start(held, options);
    if (!isGeneratorFunction(tool.execute)) {
      return admit(call, held, options).then((admission) => finalOutput(start(admission, options)));
    }
    return (async function* () {
      const output = start(await admit(call, held, options), options);
      if (isAsyncIterable(output)) yield* output;
      else yield await output;
    })();
  }

  originals.set(execute, tool);
  return amend(tool, {
    ...input.callbacks,
    ...(tool.execute && { execute }),
    ...(caller?.type === "local" && {
      experimental_toolCaller: {
        ...caller,
        bind(callable: ToolSet) {
          const bound = caller.bind(guardCallable(callable, run));
          const plain = amend(acceptSealed(bound), { experimental_toolCaller: undefined });
          callers.add(plain);
          return guardServerTool(name, plain, host);
        },
      },
    }),
  });
}

/** Code that calls tools could pass a sealed value on where its label does not follow. */
export function admitOptions(tool: Tool, call: Call): Pick<AdmitOptions, "refuse"> {
  const callsTools = callers.has(tool) || callerOf(tool) !== undefined;
  return { refuse: callsTools ? refuseHandles(call, "a tool that calls other tools") : undefined };
}

function guardCallable(tools: ToolSet, run: Run): ToolSet {
  return Object.fromEntries(
    Object.entries(tools).map(([name, tool]) => {
      if (!tool.execute) return [name, tool];
      return [name, guardServerTool(name, originals.get(tool.execute) ?? tool, { run })];
    }),
  );
}

function isGeneratorFunction(execute: unknown): boolean {
  return Object.prototype.toString.call(execute) === "[object AsyncGeneratorFunction]";
}
