/** What {@link Store.read} returns. */
export interface FactPage {
  /** Facts in the order in which they were first added. */
  readonly facts: readonly string[];
  /** Pass this to the next `read` to get only what was added since. */
  readonly cursor: string;
  /**
   * True when `facts` is the whole set: no cursor was given, or the conversation was deleted since
   * the cursor was handed out. The reader then drops what it had.
   */
  readonly whole: boolean;
}

/** Which labels {@link Store.findLabels} returns. */
export interface LabelQuery {
  /** Labels stored under exactly these keys. */
  readonly keys: readonly string[];
  /** Labels stored under any key that starts with one of these. `""` asks for all. */
  readonly prefixes: readonly string[];
}

/** What the SQLite, Redis and Postgres stores all take. */
export interface StoreOptions {
  /**
   * The store that must be there, as {@link Store.identity} gave it. Any other, or none, is
   * `store-lost`. The default is the first one that is found, which a restart forgets.
   */
  readonly identity?: string;
  /**
   * With `false`, a missing store is an error, and one of an older format stays so until something
   * is added to it. By default the store is made, or migrated, on first use.
   */
  readonly create?: boolean;
}

/**
 * Where a guard keeps its state. A store understands none of it: every id, key and value is opaque,
 * well-formed text without NUL, of any length, compared exactly.
 *
 * Each method is atomic, and a write resolves only once it would survive `kill -9` and every later
 * read sees it. Nothing expires. A method that cannot do its job rejects, with a `StoreError` if it
 * knows why; it never answers as if the data were absent.
 */
export interface Store {
  /** True if no call waits on a network, so that the guard needs no timer around it. */
  readonly local?: boolean;

  /**
   * The store's own clock, in milliseconds since 1970. Instances that share a store agree on it,
   * whatever their own clocks say. Without it, each instance uses its own.
   */
  now?(): Promise<number>;
  /**
   * Checks that the store is the expected one, and gives the random name that it got when it was
   * made. One that awaits its migration has none.
   */
  identity?(): Promise<string | undefined>;
  /**
   * For a person who accepts a loss: gives a store of which a part is gone a new identity, and keeps
   * what is left. Whoever expects the old identity, this object too, goes on refusing it.
   */
  startAfresh?(): Promise<void>;

  /** Adds facts to a conversation's grow-only set. A fact that is already there keeps its place. */
  add(conversation: string, facts: readonly string[]): Promise<void>;
  /** The facts added since `cursor`, or all of them. An unknown conversation has none. */
  read(conversation: string, cursor?: string): Promise<FactPage>;
  /** Drops a conversation's facts. Cursors handed out before must then yield `whole` pages. */
  delete(conversation: string): Promise<void>;
  /** The ids of all conversations that hold a fact. */
  conversations(): Promise<string[]>;

  /** Adds every one of `labels` to the grow-only set under each of `keys`. */
  addLabels(keys: readonly string[], labels: readonly string[]): Promise<void>;
  /** The sets that the query selects, by key, in any order. A prefix should be a range of an index. */
  findLabels(query: LabelQuery): Promise<Map<string, string[]>>;
  /** Drops the set under `key`, and says whether there was one. */
  deleteLabels(key: string): Promise<boolean>;

  /** One record of a named space: a sealed value, an approval, a pinned definition. */
  get(space: string, key: string): Promise<string | undefined>;
  /**
   * Replaces a record if it still equals `from`, and says whether it did. `undefined` stands for no
   * record, so this also creates and removes.
   */
  swap(space: string, key: string, change: { from?: string; to?: string }): Promise<boolean>;
  /** All records of a space, by key. */
  list(space: string): Promise<Map<string, string>>;
  /** Drops all records of a space. */
  clear(space: string): Promise<void>;
}
