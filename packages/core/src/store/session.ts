import type { Context } from "../budget/context.ts";
import { factsOf, type Restriction } from "../budget/restriction.ts";
import type { Rulebook } from "../plan/rulebook.ts";
import { fingerprint } from "../text/digest.ts";
import { boundedMemo } from "../text/values.ts";

import { Ledger, type LedgerOptions } from "../kernel/state.ts";
import type { FactPage, Store } from "./store.ts";

/** Ids under which messages of the history are recorded. */
export const seenId = {
  call: (id: string) => fingerprint(id, 1),
  result: (id: string) => fingerprint(id, 2),
  text: (text: string) => fingerprint(text.trim(), 3),
};

export function seenFact(id: number): string {
  return `{"v":1,"is":"seen","id":${id}}`;
}

/** This process's view of one conversation. It is only a cache: every decision reads the store. */
export class Session {
  readonly id: string;
  readonly rules: Rulebook;
  /** Calls that the model has emitted, with the budget of what it had seen by then. */
  readonly issued = new Map<string, { tool: string; context: Context }[]>();
  readonly #store: Store;
  readonly #options: LedgerOptions;
  #ledger: Ledger | undefined;
  #unsaved: string[] = [];

  constructor(id: string, store: Store, options: LedgerOptions) {
    this.id = id;
    this.rules = options.rules;
    this.#store = store;
    this.#options = options;
  }

  /** The conversation as the store has it now. */
  sync(): Promise<Ledger> {
    const before = this.#ledger;
    return this.#store.read(this.id, before?.cursor).then((page) => this.#advance(before, page));
  }

  /** A stand-in for when the store cannot be read and nothing is enforced. */
  emptyLedger(): Ledger {
    return new Ledger({ ...this.#options, asStored: true });
  }

  // A page continues the ledger that it was asked for, whatever other reads have done meanwhile.
  #advance(before: Ledger | undefined, page: FactPage): Ledger {
    const ledger = page.whole || before === undefined ? new Ledger(this.#options) : before;
    ledger.apply(page.facts);
    ledger.cursor = page.cursor;
    if (ledger !== before) {
      ledger.apply(this.#unsaved);
      this.#ledger = ledger;
    }
    return ledger;
  }

  /** Stores restrictions and other facts in one atomic step. */
  async add(restrictions: readonly Restriction[], facts: readonly string[] = []): Promise<void> {
    const unsaved = this.#unsaved;
    const all = factsOf(restrictions).concat(facts, unsaved);
    if (all.length > 0) await this.#store.add(this.id, all);
    if (this.#unsaved === unsaved && unsaved.length > 0) this.#unsaved = [];
  }

  /**
   * Stores records of messages that bring nothing new. If the store is down they wait here, so that
   * those messages do not pass for data of unknown origin once it is back.
   */
  async addRecords(facts: readonly string[], { storeIsDown = false } = {}): Promise<void> {
    const saved =
      !storeIsDown &&
      (await this.add([], facts).then(
        () => true,
        () => false,
      ));
    if (saved) return;
    this.#unsaved = [...this.#unsaved.slice(-1000), ...facts];
    this.#ledger?.apply(facts);
  }

  /** Records that a call was answered in the guard's own words. */
  async recordAnswer(
    callId: string | undefined,
    options?: { storeIsDown?: boolean },
  ): Promise<void> {
    if (callId !== undefined) await this.addRecords([seenFact(seenId.result(callId))], options);
  }

  issue(id: string, tool: string, context: Context): void {
    boundedMemo(this.issued, 1000, id, () => []).push({ tool, context });
  }

  /** The budget that the model had when it emitted this call, if we saw it do so. */
  issuedContext(
    call: { id?: string | undefined; tool: string },
    { take }: { take: boolean },
  ): Context | undefined {
    const entries = call.id === undefined ? undefined : this.issued.get(call.id);
    const at = entries?.findIndex((entry) => entry.tool === call.tool) ?? -1;
    if (entries === undefined || at < 0) return undefined;
    // Where two turns used one id, we cannot tell whose call this is.
    const context = entries[at]?.context;
    if (entries.some((entry) => entry.context !== context)) {
      this.issued.delete(call.id ?? "");
      return undefined;
    }
    if (take) entries.splice(at, 1);
    if (entries.length === 0) this.issued.delete(call.id ?? "");
    return context;
  }
}
