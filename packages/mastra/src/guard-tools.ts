import { amend, reportUnguarded } from "@chaincaps/core/kit";
import { RequestContext } from "@mastra/core/request-context";
import { unsupported } from "./guarded.ts";
import { type AdapterOptions, runOf } from "./options.ts";
import { resumes, runCall, takeAdmitted } from "./run-call.ts";
import { callPart, guardedMembers, type ToolContext } from "./tool-context.ts";
import { McpTools } from "./tool-names.ts";
import { requireVersion, validateToolInput } from "./version.ts";

interface DirectContext extends ToolContext {
  readonly requestContext?: RequestContext;
}

interface MastraTool {
  readonly id: string;
  readonly inputSchema?: Parameters<typeof validateToolInput>[0];
  readonly execute?: (args: unknown, context?: DirectContext) => unknown;
}

/**
 * Guards tools that other code calls: a code-mode program, a step, or the application. The policy
 * knows each by its key. A denial is thrown, and a sealed result is the text that holds its handle.
 *
 * @example
 * const { tool, instructions } = createCodeMode({ tools: guardTools({ send_email }, { guard }) });
 */
export function guardTools<Tools extends Record<string, { readonly id: string }>>(
  tools: Tools,
  options: AdapterOptions,
): Tools {
  requireVersion();
  const { guard } = options;
  const mcp = new McpTools(guard);
  mcp.learn(tools);
  const entries = Object.entries(tools).map(([name, tool]) => ({
    name,
    tool,
    known: mcp.identify(name, tool.id),
    schema: (tool as MastraTool).inputSchema,
  }));
  reportUnguarded(options, entries);
  return Object.fromEntries(
    entries.map(({ name, tool, known }) => [name, guardTool(tool, known, options)]),
  ) as Tools;
}

function guardTool(
  tool: MastraTool,
  known: ReturnType<McpTools["identify"]>,
  options: AdapterOptions,
) {
  const { id, inputSchema, execute } = tool;
  const { guard } = options;
  if (!execute) return tool;
  return amend(tool, {
    async execute(args: unknown, context: DirectContext = {}) {
      if (takeAdmitted(guard, id, args)) return execute.call(tool, args, context);
      if (context.agent && !guard.current()) {
        throw unsupported(
          "Guarded tools alone cannot see what an agent's model has read. Use guardAgent.",
        );
      }
      const { requestContext = new RequestContext() } = context;
      const unknown = { threadId: undefined, resourceId: undefined, runId: undefined };
      const part = callPart(context);
      return runCall({
        run: runOf(options, { requestContext, ...unknown }),
        call: { ...known, args },
        toolId: undefined,
        suspension: part,
        parse: resumes(part) ? undefined : (input) => validateToolInput(inputSchema, input, id),
        execute: (input, channels) =>
          execute.call(tool, input, amend(context, guardedMembers(context, channels))),
      });
    },
  });
}
