import { at, type Message, stringAt } from "../wire/packet.ts";

/** The id of the chat that a request belongs to, from the hosts that give one. */
export function conversationHint(
  { params }: Message,
  env: Readonly<Record<string, string | undefined>>,
): string | undefined {
  const meta = at(params, "_meta");
  return [
    stringAt(meta, "vscode.conversationId"),
    // Codex gives a sub-agent a thread of its own, but its answer returns to the session.
    stringAt(parsed(at(meta, "x-codex-turn-metadata")), "session_id"),
    stringAt(meta, "threadId"),
    stringAt(meta, "openai/session"),
    env.CLAUDE_CODE_SESSION_ID,
  ].find(Boolean);
}

function parsed(value: unknown): unknown {
  try {
    return typeof value === "string" ? JSON.parse(value) : value;
  } catch {
    return undefined;
  }
}
