// What the hook keeps about each chat of a host, beside its conversation.
import { existsSync, readFileSync, realpathSync } from "node:fs";
import type { Store } from "@chaincaps/core";
import { decode, encode, isRecord } from "@chaincaps/core/engine";
import { type HookEvent, parseFields, requireText, textAt } from "./event.ts";
import type { HostName } from "./hosts/host.ts";
import { upFrom } from "./hosts/paths.ts";

const CHATS = "host-chats";
const LATEST = "host-latest-chats";

export interface Chat {
  readonly project: string;
  /** It began as a copy of another chat, which we have yet to find. */
  readonly isUnsettledFork?: boolean;
  /** The model has scheduled prompts, which then look like the user's own. */
  readonly hasScheduled?: boolean;
}

export function chatId(host: HostName, session: string): string {
  return `${host}/${session}`;
}

/** The chat that a host names in the JSON for its status bar. */
export function chatOf(host: HostName, input: string): string {
  return chatId(host, requireText(parseFields(input), "session_id"));
}

export async function put(store: Store, space: string, key: string, value?: object): Promise<void> {
  const to = value && encode(value);
  while (!(await store.swap(space, key, { from: await store.get(space, key), to })));
}

export async function findChat(store: Store, id: string): Promise<Chat | undefined> {
  const text = await store.get(CHATS, id);
  return text === undefined ? undefined : decode<Chat>(text);
}

export function saveChat(store: Store, id: string, chat: Chat): Promise<void> {
  return put(store, CHATS, id, chat);
}

export function noteLatest(store: Store, id: string, { project }: Chat): Promise<void> {
  return put(store, LATEST, project, { id });
}

export async function dropChats(store: Store, ids: ReadonlySet<string>): Promise<void> {
  for (const [id, from] of await store.list(CHATS))
    if (ids.has(id)) await store.swap(CHATS, id, { from });
  for (const [project, from] of await store.list(LATEST))
    if (ids.has(decode<{ id: string }>(from).id)) await store.swap(LATEST, project, { from });
}

/** The chat in which a user last wrote, in the project that holds this folder. */
export async function latestChat(store: Store, folder: string): Promise<string | undefined> {
  for (const project of upFrom(realpathSync(folder))) {
    const text = await store.get(LATEST, project);
    if (text !== undefined) return decode<{ id: string }>(text).id;
  }
  return undefined;
}

/** The other chats whose history this one's transcript has taken over. */
export function parentsOf({ fields, session }: HookEvent): string[] {
  const path = textAt(fields, "transcript_path");
  if (path === undefined || !existsSync(path)) return [];
  const parents = readFileSync(path, "utf8")
    .split("\n")
    // The last line may be half written.
    .slice(0, -1)
    .filter((line) => /"(requestSessionId|forked_from_id)"/.test(line))
    .flatMap((line) => {
      const entry: unknown = JSON.parse(line);
      const parts = isRecord(entry) ? [entry, entry.payload].filter(isRecord) : [];
      return parts.flatMap(
        (part) => textAt(part, "requestSessionId") ?? textAt(part, "forked_from_id") ?? [],
      );
    });
  return [...new Set(parents)].filter((parent) => parent !== session);
}
