import type { Labelled, Outcome } from "@chaincaps/core";
import { ifcCeiling, resourceCall } from "@chaincaps/core/kit";
import { at, listAt, stringAt } from "../wire/packet.ts";
import type { RunningCall } from "./running-call.ts";
import type { Connection, OpenRequest } from "./state.ts";

/** Labels a call's final outcome, and the resources that it embeds. */
export async function labelOutcome(
  connection: Connection,
  reader: Pick<OpenRequest, "conversation" | "packet">,
  call: RunningCall,
  { result, error }: { readonly result?: unknown; readonly error?: unknown },
): Promise<Labelled> {
  const { name } = connection.server.options;
  const ifc = at(result, "_meta", "ifc");
  const outcome: Outcome =
    error === undefined
      ? { result, ceiling: ifc === undefined ? undefined : ifcCeiling(ifc, name) }
      : { error };
  let labelled = await call.label(outcome, reader.conversation);
  const requested = stringAt(reader.packet.message.params, "uri");
  for (const uri of embeddedResources(result)) {
    if (labelled.status !== "shown") break;
    if (uri === requested) continue;
    labelled = await reader.conversation.labelResult(resourceCall(uri, name), { result });
  }
  if (labelled.status === "replaced") connection.hushed = true;
  return labelled;
}

// Under any other scheme a block is the server's own packaging of what the manifest declares.
const sharedScheme = /^\s*(file|https?):/i;

function embeddedResources(result: unknown): Set<string> {
  const uris = new Set<string>();
  for (const item of listAt(result, "contents")) {
    const uri = stringAt(item, "uri");
    if (uri !== undefined) uris.add(uri);
  }
  const addBlock = (block: unknown) => {
    const uri = stringAt(block, "resource", "uri");
    if (uri !== undefined && sharedScheme.test(uri)) uris.add(uri);
  };
  listAt(result, "content").forEach(addBlock);
  for (const message of listAt(result, "messages"))
    [at(message, "content")].flat().forEach(addBlock);
  return uris;
}
