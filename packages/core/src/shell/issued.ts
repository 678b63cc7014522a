import type { Call } from "../api/call.ts";
import type { Context } from "../budget/context.ts";
import { boundedMemo } from "../text/values.ts";

type ById = Map<string | undefined, { tool: string; context: Context }[]>;

/** By conversation and id, the calls that are emitted and not yet made. */
export type Waiting = Map<string, ById>;

/** Calls that are never made stay, so there is a bound. Past it, the present budget judges the oldest. */
const CONVERSATIONS = 50_000;

/** Calls that one conversation's model has emitted, with the budget of what it had seen by then. */
export class Issued {
  readonly #waiting: Waiting;
  readonly #key: string;

  /** `waiting` outlives the cache of conversations, since the store cannot give it back. */
  constructor(waiting: Waiting, key: string) {
    this.#waiting = waiting;
    this.#key = key;
  }

  add(id: string, tool: string, context: Context): void {
    const byId = boundedMemo(this.#waiting, CONVERSATIONS, this.#key, (): ById => new Map());
    boundedMemo(byId, 1000, id, () => []).push({ tool, context });
  }

  clear(): void {
    this.#waiting.delete(this.#key);
  }

  #entries(id: string | undefined) {
    return this.#waiting.get(this.#key)?.get(id) ?? [];
  }

  #drop(id: string | undefined): void {
    const byId = this.#waiting.get(this.#key);
    if (byId?.delete(id) && byId.size === 0) this.clear();
  }

  /** The budget that the model had when it emitted this call, if we saw it do so. */
  peek({ id, tool }: Call): Context | undefined {
    const entries = this.#entries(id);
    const context = entries.find((entry) => entry.tool === tool)?.context;
    if (context === undefined || entries.every((entry) => entry.context === context))
      return context;
    // Two turns used one id, so we cannot tell whose call this is.
    this.#drop(id);
    return undefined;
  }

  /** The same, once: a call that is made again is judged by the present budget. */
  take(call: Call): Context | undefined {
    const context = this.peek(call);
    if (context === undefined) return undefined;
    const entries = this.#entries(call.id);
    entries.splice(
      entries.findIndex((entry) => entry.tool === call.tool),
      1,
    );
    if (entries.length === 0) this.#drop(call.id);
    return context;
  }
}
