import { revealTool, type ToolDefinition, visible } from "@chaincaps/core";
import { reportUnguarded, unlessShadow, withHint } from "@chaincaps/core/kit";
import {
  at,
  edit,
  listAt,
  objectAt,
  type Packet,
  statelessRevision,
  stringAt,
} from "../wire/packet.ts";
import { mended } from "./tool-entry.ts";
import type { GuardedServer } from "./state.ts";

const REMEMBERED_NAMESAKES = 16;
const heldDescription =
  "Unavailable: this tool's definition has changed, and ChainCaps denies it until a person " +
  "accepts the change (see `chaincaps definitions`).";

/** Pins a page of tools, hides the changed ones' new text, and adds hints and what sealed values need. */
export async function screenTools(
  server: GuardedServer,
  request: Packet,
  response: Packet,
): Promise<Packet> {
  const { guard, warn, hints, name: serverName } = server.options;
  const { result } = response.message;
  const entries = listAt(result, "tools");
  const tools = entries.flatMap((tool) => {
    const toolName = stringAt(tool, "name");
    return toolName === undefined ? [] : [{ ...objectAt(tool), name: toolName }];
  });
  report(server, tools);
  if (tools.length < entries.length) warn("the server lists a tool that has no name.");

  if (!at(request.message.params, "cursor")) server.listed.clear();
  const held = new Set(await reviewTools(server, withNamesakes(server, tools)));
  if (held.size) {
    warn(
      `changed since they were accepted: ${visible([...held].join(", "))}. See \`chaincaps definitions\`.`,
    );
  }
  const isModern = statelessRevision(request.message) !== undefined;
  const isSound = entries.every((entry) => mended(entry, isModern) === entry);
  if (isSound && !held.size && !guard.seals && !hints) return response;

  const offered = (entry: unknown) => {
    const tool = mended(entry, isModern);
    if (!tool) return [];
    const toolName = stringAt(tool, "name") ?? "";
    if (held.has(toolName)) {
      return [{ name: toolName, description: heldDescription, inputSchema: { type: "object" } }];
    }
    const hint = toolName && hints?.forTool({ tool: toolName, server: serverName });
    const hinted = hint ? withHint(tool, hint) : tool;
    if (!guard.seals) return [hinted];
    // Any tool may answer with a handle, which no output schema describes and clients would reject.
    return toolName === revealTool.name ? [] : [{ ...hinted, outputSchema: undefined }];
  };
  const { execute, ...reveal } = revealTool;
  const added = guard.seals && !at(result, "nextCursor") ? [reveal] : [];
  const screened = edit(response, (message) => ({
    ...message,
    result: {
      ...objectAt(message.result),
      tools: [...listAt(message.result, "tools").flatMap(offered), ...added],
    },
  }));
  return unlessShadow(guard, screened) ?? response;
}

/** A page's tools, after the entries of earlier pages that have the same names. */
function withNamesakes({ listed, options }: GuardedServer, page: readonly ToolDefinition[]) {
  const tools: ToolDefinition[] = [];
  const repeated: string[] = [];
  for (const [name, entries] of Map.groupBy(page, (tool) => tool.name)) {
    const all = [...(listed.get(name) ?? []), ...entries];
    listed.set(name, all.slice(-REMEMBERED_NAMESAKES));
    for (const tool of all) tools.push(tool);
    if (all.length > 1) repeated.push(name);
  }
  if (repeated.length)
    options.warn(`the server lists these names more than once: ${visible(repeated.join(", "))}.`);
  return tools;
}

/** Compares tools with their pins, and gives those that are held. */
export async function reviewTools(server: GuardedServer, tools: readonly { name: string }[]) {
  const { guard, name, identity = name } = server.options;
  const { held = [] } =
    identity === undefined ? {} : await guard.definitions.review(name, tools, { identity });
  server.reviewed = true;
  return held;
}

function report(
  server: GuardedServer,
  tools: readonly { name: string; inputSchema?: unknown }[],
): void {
  const { guard, name: serverName, warn } = server.options;
  const byWarning = (names: string[]) =>
    warn(
      `the policy has no manifest for these tools, so it denies them: ${visible(names.join(", "))}`,
    );
  const infos = tools.map(({ name, inputSchema: schema }) => ({
    name,
    schema,
    known: { tool: name, server: serverName },
  }));
  reportUnguarded(
    {
      guard,
      onWarning: server.options.onWarning ?? warn,
      onUnguarded: server.options.onUnguarded ?? byWarning,
    },
    infos,
    server,
  );
}
