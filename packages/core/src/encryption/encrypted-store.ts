import { APPROVAL, envelopeOf, lacksKey } from "../store/format.ts";
import type { FactPage, Store } from "../store/store.ts";
import { memo } from "../text/values.ts";
import { DATA_KEYS, Keyring, type OperatorKeys } from "./keyring.ts";
import { isPrivateFact, isPrivateName, isPrivateSpace } from "./private.ts";

type Change = Parameters<Store["swap"]>[2];

/** The methods of a store that meet private entries. */
export class Encryption implements Pick<Store, "add" | "read" | "get" | "swap" | "list"> {
  readonly #store: Store;
  readonly #keyring: Keyring;

  constructor(store: Store, keyring: Keyring) {
    this.#store = store;
    this.#keyring = keyring;
  }

  async add(conversation: string, facts: readonly string[]): Promise<void> {
    const stored = facts.filter((fact) => !isPrivateFact(fact));
    if (stored.length < facts.length)
      stored.push(await this.#keyring.encryptFacts(conversation, facts.filter(isPrivateFact)));
    return this.#store.add(conversation, stored);
  }

  async read(conversation: string, cursor?: string): Promise<FactPage> {
    await this.#keyring.check();
    const page = await this.#store.read(conversation, cursor);
    const facts = page.facts.map((stored) => this.#keyring.decryptFacts(conversation, stored));
    return { ...page, facts: [...new Set((await Promise.all(facts)).flat())] };
  }

  /** A record from before the key keeps the name that it has. */
  async #nameOf(space: string, key: string): Promise<string> {
    if (!isPrivateName(key) || (await this.#store.get(space, key)) !== undefined) return key;
    return APPROVAL + (await this.#keyring.hideName(space, key));
  }

  async get(space: string, key: string): Promise<string | undefined> {
    if (!isPrivateSpace(space)) return this.#store.get(space, key);
    const name = await this.#nameOf(space, key);
    const stored = await this.#store.get(space, name);
    return stored && this.#keyring.decryptRecord(space, name, stored);
  }

  async swap(space: string, key: string, change: Change): Promise<boolean> {
    if (!isPrivateSpace(space)) return this.#store.swap(space, key, change);
    const name = await this.#nameOf(space, key);
    const to = change.to && (await this.#keyring.encryptRecord(space, name, change.to));
    if (change.from === undefined) return this.#store.swap(space, name, { to });
    // The store compares what it holds, which a rotation changes while its meaning stays.
    for (;;) {
      const from = await this.#store.get(space, name);
      if ((from && (await this.#keyring.decryptRecord(space, name, from))) !== change.from)
        return false;
      if (await this.#store.swap(space, name, { from, to })) return true;
    }
  }

  async list(space: string): Promise<Map<string, string>> {
    // Seen from here, the store is one without keys.
    if (space === DATA_KEYS) return new Map();
    const records = await this.#store.list(space);
    if (!isPrivateSpace(space)) return records;
    const entries = [...records].map(
      async ([key, stored]) =>
        [key, await this.#keyring.decryptRecord(space, key, stored)] as const,
    );
    return new Map(await Promise.all(entries));
  }
}

const views = new WeakMap<Store, Map<string, Store>>();
const beneath = new WeakMap<Store, Store>();

/** The store itself, if this is a view of it. */
export function bareStore(store: Store): Store {
  return beneath.get(store) ?? store;
}

/** The store with its private entries encrypted. Guards with the same store and keys get the same one. */
export function encryptedStore(store: Store, keys: OperatorKeys): Store {
  const known = memo(views, store, () => new Map<string, Store>());
  return memo(known, keys.map(({ id }) => id).join(), () => {
    const own = new Encryption(store, new Keyring(store, keys));
    const view = new Proxy(own, {
      get(_, name) {
        const owner = name in own ? own : store;
        const member: unknown = Reflect.get(owner, name);
        return typeof member === "function" ? (member.bind(owner) as unknown) : member;
      },
    }) as unknown as Store;
    beneath.set(view, store);
    return view;
  });
}

const RECHECK_MS = 60_000;

/** For a guard with no key. Once others encrypt the store, it must not go on writing in the clear. */
export function refusingEncrypted(store: Store): Store {
  let checkedAt = -Infinity;
  async function check(): Promise<undefined> {
    const [stored] = (await store.list(DATA_KEYS)).values();
    if (stored !== undefined) throw lacksKey(envelopeOf(stored)?.key);
    checkedAt = Date.now();
  }
  return {
    ...store,
    read(conversation, cursor) {
      const page = store.read(conversation, cursor);
      if (Math.abs(Date.now() - checkedAt) < RECHECK_MS) return page;
      return Promise.all([page, check()]).then(([checked]) => checked);
    },
  };
}
