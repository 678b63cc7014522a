// A request that has passed a host's hook belongs to the chat in which the hook judged it.
import type { Call } from "@chaincaps/core";
import { stableJson } from "@chaincaps/core/engine";
import { HostCalls } from "@chaincaps/core/kit";
import { at, stringAt } from "../wire/packet.ts";
import type { Connection, OpenRequest } from "./state.ts";

/** The host's own id for the call, which its hook got too. */
export function hostCallId({ packet }: OpenRequest): string | undefined {
  const meta = at(packet.message.params, "_meta");
  return stringAt(meta, "claudecode/toolUseId") ?? stringAt(meta, "callId");
}

/** Says whether the request has joined a chat. */
export async function joinChat(
  connection: Connection,
  request: OpenRequest,
  id: string,
  call?: Call,
) {
  const { guard, chat } = connection.server.options;
  const calls = new HostCalls(guard.store);
  const open = chat && (await calls.get(id));
  if (!chat || !open) return false;
  connection.conversation = request.conversation = chat(open.conversation);
  const isSame =
    call &&
    open.call.tool.endsWith(call.tool) &&
    stableJson(open.call.args) === stableJson(call.args);
  if (!isSame) return true;
  request.admittedAs = open.admittedAs;
  // We see its result, errors included, so the hook need not guess at it.
  await calls.set(id, { ...open, isUnlabelled: false, needsResult: false });
  return true;
}
