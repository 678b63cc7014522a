// All that this folder uses of deepagents' private API.
import { isAbsolute } from "node:path";
import { ChainCapsError } from "@chaincaps/core";
import type { BaseMessage } from "@langchain/core/messages";
import type { BaseStore, Item } from "@langchain/langgraph";
import { type AnyBackendProtocol, FilesystemBackend, StoreBackend } from "deepagents";
import installed from "deepagents/package.json" with { type: "json" };
import { requireVersion } from "../version.ts";

/** Refuses a release of deepagents that is too old, or in which a member that we use is gone. */
export function requireInternals(): void {
  requireVersion(installed, "1.16.2");
  const store = ["getStore", "getNamespace", "searchStorePaginated"];
  const disk = new FilesystemBackend({ virtualMode: true });
  const missing =
    store.find((name) => typeof Reflect.get(StoreBackend.prototype, name) !== "function") ??
    ["cwd", "virtualMode"].find((name) => !Reflect.get(disk, name));
  if (missing)
    throw new ChainCapsError(
      "unsupported",
      `This version of deepagents has no ${missing} in its backends.`,
    );
}

const unmounted = new WeakMap<object, AnyBackendProtocol>();

/**
 * The store or disk behind a route, or else the route itself. A composite backend keeps only
 * closures over what it was given, so this sees who answers one `ls`. The stand-in is gone again
 * before any other code can run.
 */
export function behindRoute(route: AnyBackendProtocol): AnyBackendProtocol {
  if (!unmounted.has(route)) {
    const probe = `/${crypto.randomUUID()}`;
    function ls(this: AnyBackendProtocol, path: string) {
      if (path === probe) unmounted.set(route, this);
      return Promise.resolve({ files: [] });
    }
    const originals = [StoreBackend, FilesystemBackend].map(
      ({ prototype }) => [prototype, Reflect.get(prototype, "ls")] as const,
    );
    unmounted.set(route, route);
    try {
      for (const [prototype] of originals) Object.assign(prototype, { ls });
      // A route's `ls` is an async function that calls its backend at once.
      (route as StoreBackend).ls(probe).catch(() => undefined);
    } finally {
      for (const [prototype, original] of originals) Object.assign(prototype, { ls: original });
    }
  }
  return unmounted.get(route) ?? route;
}

/** Where a path leads on the disk. It is not normalised: the guard judges `..` and links itself. */
export function diskPathOf(backend: FilesystemBackend, path: string): string {
  const { cwd, virtualMode } = backend as unknown as { cwd: string; virtualMode: boolean };
  const given = virtualMode ? path.replace(/^\//, "") : path;
  return isAbsolute(given) ? given : `${cwd}/${given}`;
}

interface StoreMembers {
  getStore(): BaseStore;
  getNamespace(): string[];
  searchStorePaginated(store: BaseStore, namespace: string[]): Promise<Item[]>;
}

/** Its namespace in the present run. A search also finds the namespaces beneath it. */
export async function namespacesOf(backend: StoreBackend, searches: boolean): Promise<string[][]> {
  const members = backend as unknown as StoreMembers;
  const own = members.getNamespace();
  const found = searches ? await members.searchStorePaginated(members.getStore(), own) : [];
  return [own, ...found.map(({ namespace }) => namespace)];
}

/** The summary that stands for the thread's earlier messages, if there is one. */
export function storedSummary(state: object): BaseMessage[] {
  const event = (state as { _summarizationEvent?: { summaryMessage: BaseMessage } })
    ._summarizationEvent;
  return event ? [event.summaryMessage] : [];
}
