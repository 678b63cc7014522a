// Which tool call the running code belongs to.
import type { ConversationOptions, Conversation } from "../api/conversation.ts";
import type { Restriction } from "../budget/restriction.ts";
import { ChainCapsError } from "../errors.ts";
import { builtin } from "../files.ts";
import type { State } from "../kernel/state.ts";
import type { Store } from "../store/store.ts";

/** A call, as the work that its tool starts sees it. That work can outlive it. */
export interface Caller {
  readonly guard: { readonly store: Store };
  readonly conversation: Conversation;
  readonly options: ConversationOptions;
  readonly state: State;
  /** All that fed the call and its sub-agents, and so all that its tool can have handed on. */
  readonly fed: () => Restriction[];
  /** The running call within which this one was made. */
  readonly outer: Caller | undefined;
  ended: boolean;
}

type Storage = import("node:async_hooks").AsyncLocalStorage<Caller | undefined>;

interface Ambient {
  storage?: Storage | undefined;
  search?: Promise<void>;
  /** The calls that are running on a runtime that has no such storage. */
  readonly untraced: Set<Caller>;
}

// Shared by every copy of this package, or a sub-agent whose guard is another copy's would go unseen.
const key = Symbol.for("chaincaps.ambient");
const ambient = ((globalThis as { [key]?: Ambient })[key] ??= { untraced: new Set() });
const { untraced } = ambient;

async function findStorage(): Promise<void> {
  // In a variable, so that a bundler for a runtime without the module leaves it alone.
  const name = "node:async_hooks";
  const { AsyncLocalStorage } = (builtin?.(name) ??
    (await import(/* webpackIgnore: true */ /* @vite-ignore */ name).catch(() => globalThis))) as {
    AsyncLocalStorage?: new () => Storage;
  };
  ambient.storage = AsyncLocalStorage && new AsyncLocalStorage();
}

/** Must have settled before a call is entered. */
export function prepareAmbient(): Promise<void> {
  return (ambient.search ??= findStorage());
}

export function isAmbientReady(): boolean {
  return ambient.storage !== undefined;
}

export function isRunning(caller: Caller | undefined): boolean {
  return caller !== undefined && (!caller.ended || isRunning(caller.outer));
}

export function runningCaller(): Caller | undefined {
  const caller = ambient.storage?.getStore();
  return isRunning(caller) ? caller : undefined;
}

/** Runs `work` as part of a call, or with none as part of no call. */
export function runAs<T>(caller: Caller | undefined, work: () => T): T {
  if (ambient.storage) return ambient.storage.run(caller, work);
  if (caller && !caller.ended) untraced.add(caller);
  return work();
}

export function end(caller: Caller): void {
  caller.ended = true;
  untraced.delete(caller);
}

/**
 * The call, running or ended, whose tool started this code. Where the runtime cannot tell, any
 * running call may be it, and that does no harm only if all are of the conversation `id`.
 */
export function whoCalls(id?: string): Caller | undefined {
  const [caller] = ambient.storage ? [ambient.storage.getStore()] : untraced;
  if ([...untraced].some(({ conversation }) => conversation.id !== id)) {
    throw new ChainCapsError(
      "unsupported",
      "A tool is running, and this runtime has no AsyncLocalStorage to tell whether this is its " +
        "sub-agent. Turn on node:async_hooks, or start this when the tool has ended.",
    );
  }
  return caller;
}
