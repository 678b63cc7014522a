import { revealTool, visible } from "@chaincaps/core";
import { reportUnguarded, unlessShadow } from "@chaincaps/core/kit";
import { at, edit, listAt, objectAt, type Packet, stringAt } from "../wire/packet.ts";
import type { GuardedServer } from "./state.ts";

const heldDescription =
  "Unavailable: this tool's definition has changed, and ChainCaps holds it until a person " +
  "accepts the change (see `chaincaps definitions`).";

/** Pins a page of tools, hides the changed ones' new text, and adds what sealed values need. */
export async function screenTools(server: GuardedServer, response: Packet): Promise<Packet> {
  const { guard, warn } = server.options;
  const { result } = response.message;
  const tools = listAt(result, "tools").flatMap((tool) => {
    const toolName = stringAt(tool, "name");
    return toolName === undefined ? [] : [{ ...objectAt(tool), name: toolName }];
  });
  report(server, tools);

  const held = new Set(await reviewTools(server, tools));
  if (held.size) {
    warn(
      `changed since they were accepted: ${visible([...held].join(", "))}. See \`chaincaps definitions\`.`,
    );
  }
  if (!held.size && !guard.seals) return response;

  const offered = (tool: unknown) => {
    const toolName = stringAt(tool, "name") ?? "";
    if (held.has(toolName)) {
      return [{ name: toolName, description: heldDescription, inputSchema: { type: "object" } }];
    }
    if (!guard.seals) return [tool];
    // Any tool may answer with a handle, which no output schema describes and clients would reject.
    return toolName === revealTool.name ? [] : [{ ...objectAt(tool), outputSchema: undefined }];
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
