import type { Budget } from "../budget/budget.ts";
import type { Restriction } from "../budget/restriction.ts";
import type { Fact } from "../kernel/facts.ts";
import { fold, State } from "../kernel/state.ts";
import type { Rulebook } from "../plan/rulebook.ts";
import { termsOf } from "../plan/terms.ts";
import { decodeFacts, encodeFacts } from "./facts.ts";
import type { Store } from "./store.ts";

/** How far a conversation has been read, and what was found. */
interface Reading {
  readonly state: State;
  readonly budgets: Map<string, Budget>;
  cursor?: string;
}

export interface SessionOptions {
  /** Facts to read as if they were not there. */
  readonly skips: (fact: Fact) => boolean;
  /** What stands for the conversation in labels. It is asked again after a reset. */
  readonly writer: () => Promise<string>;
}

/** This process's view of one conversation. It is only a cache: every decision reads the store. */
export class Session {
  readonly id: string;
  readonly rules: Rulebook;
  readonly #store: Store;
  readonly #options: SessionOptions;
  #reading: Reading | undefined;
  #unsaved: readonly Fact[] = [];
  /** What was stored since the last load began. */
  #added: (readonly Fact[])[] = [];

  constructor(id: string, store: Store, rules: Rulebook, options: SessionOptions) {
    this.id = id;
    this.rules = rules;
    this.#store = store;
    this.#options = options;
  }

  /** The conversation as the store has it now. */
  async load(): Promise<State> {
    // A page continues the reading that it was asked for, whatever other loads have done meanwhile.
    const before = this.#reading;
    const added = this.#added;
    const page = await this.#store.read(this.id, before?.cursor);
    const reading = before && !page.whole ? before : await this.#begin();
    if (page.facts.length > 0) fold(reading.state, this.#decode(page.facts, reading));
    reading.cursor = page.cursor;
    if (added.length > 0) this.#added = this.#added.filter((facts) => !added.includes(facts));
    if (reading !== before) this.#reading = reading;
    return reading.state;
  }

  async #begin(): Promise<Reading> {
    const terms = termsOf(this.rules, await this.#options.writer());
    return { state: fold(new State(terms), this.#unsaved), budgets: new Map() };
  }

  #decode(texts: readonly string[], { budgets }: Reading): Fact[] {
    return decodeFacts(texts, this.rules, budgets)
      .filter((fact) => !this.#options.skips(fact))
      .map((fact) =>
        fact.is === "restriction" ? { ...fact, today: this.rules.today(fact.restriction) } : fact,
      );
  }

  /** All the restrictions that this process has read or stored so far, without asking the store. */
  snapshot(): () => Restriction[] {
    const [context, added] = [this.#reading?.state.context, this.#added];
    return () => [
      ...(context?.restrictions ?? []),
      ...added.flat().flatMap((one) => (one.is === "restriction" ? one.restriction : [])),
    ];
  }

  /** Stores facts in one atomic step. */
  async add(facts: readonly Fact[]): Promise<void> {
    const unsaved = this.#unsaved;
    const texts = encodeFacts([...facts, ...unsaved]);
    if (texts.length > 0) await this.#store.add(this.id, texts);
    if (this.#unsaved === unsaved) this.#unsaved = [];
    this.#added = [...this.#added, facts];
  }

  /**
   * Stores records of messages that bring nothing new. If the store is down they wait here, so that
   * those messages do not pass for data of unknown origin once it is back.
   */
  async addRecords(records: readonly Fact[], { storeIsDown = false } = {}): Promise<void> {
    if (records.length === 0) return;
    const keep = () => {
      this.#unsaved = [...this.#unsaved.slice(-1000), ...records];
      if (this.#reading) fold(this.#reading.state, records);
    };
    if (storeIsDown) keep();
    else await this.add(records).catch(keep);
  }
}
