// How a store on a database tells that it is still the one to which we wrote.
import { ChainCapsError, StoreError, type StoreErrorCode } from "../errors.ts";
import type { StoreOptions } from "./store.ts";

/** `what` says how the loss shows. */
export function lostStore(what: string, code: StoreErrorCode = "store-lost"): StoreError {
  return new StoreError(
    code,
    `${what}, so what was read before is unknown. A person must bring the store back, or else ` +
      "run `chaincaps store --start-afresh`, restart what uses it, and end the old chats.",
  );
}

export function noStore(where: string): StoreError {
  return new StoreError("store-unavailable", `There is no store ${where}.`);
}

/** An empty pin is refused, as it is most likely a variable that was not set. */
export function pinOf({ identity }: StoreOptions): string | undefined {
  if (identity === undefined) return undefined;
  const pin = typeof identity === "string" ? identity.trim().toLowerCase() : "";
  if (/^[\w-]{1,64}$/.test(pin)) return pin;
  throw new ChainCapsError("invalid-input", "A store's identity is as `chaincaps store` shows it.");
}

interface Database {
  /** Changes nothing. Rejects if there is no store, and gives no identity for an older format. */
  readonly find: () => Promise<string | undefined>;
  /** Makes or migrates the store, unless that has been done. */
  readonly setUp: () => Promise<string>;
}

function untilItWorks<T>(work: () => Promise<T>): () => Promise<T> {
  let result: Promise<T> | undefined;
  return () =>
    (result ??= work().catch((error: unknown) => {
      result = undefined;
      throw error;
    }));
}

/** The identity that a server's store must have. Once it is known, nothing is ever made again. */
export class ExpectedIdentity {
  readonly #database: Database;
  readonly #create: boolean;
  #identity: string | undefined;

  constructor(options: StoreOptions, { find, setUp }: Database) {
    this.#database = { find: untilItWorks(find), setUp: untilItWorks(setUp) };
    this.#create = options.create ?? true;
    this.#identity = pinOf(options);
  }

  /** `adds` says that the request stores something, which an older release could misread. */
  async get({ adds }: { readonly adds: boolean }): Promise<string | undefined> {
    if (!this.#create) this.#identity ??= await this.#database.find();
    if (this.#create || adds) this.#identity ??= await this.#database.setUp();
    return this.#identity;
  }
}
