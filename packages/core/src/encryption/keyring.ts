// The operator's keys encrypt records. A fact can never be replaced, so facts are encrypted with
// data keys, which are records themselves: rotation then only has to encrypt those anew.
import { sha256 } from "@noble/hashes/sha2.js";
import { bytesToHex, concatBytes, hexToBytes } from "@noble/hashes/utils.js";
import { ChainCapsError } from "../errors.ts";
import { randomHex } from "../random.ts";
import { corrupt, decode, encode, envelopeOf, inEnvelope, lacksKey } from "../store/format.ts";
import type { Store } from "../store/store.ts";
import { isList } from "../text/values.ts";
import { Cipher } from "./cipher.ts";

/** By the id of the operator's key that was first when each was made, and {@link NAMES}. */
export const DATA_KEYS = "data-keys";
/** The data key that hides the names of records. It never changes, or they could not be found. */
export const NAMES = "names";

const SHORTEST_KEY = 32;
const encoder = new TextEncoder();

export interface OperatorKey {
  readonly id: string;
  readonly cipher: Cipher;
}

export type OperatorKeys = readonly [OperatorKey, ...OperatorKey[]];

function operatorKey(key: unknown, index: number): OperatorKey {
  // A key that is read from a file comes with a line's end.
  const secret = typeof key === "string" ? encoder.encode(key.trim()) : key;
  if (!(secret instanceof Uint8Array) || secret.length < SHORTEST_KEY) {
    const message = `Encryption key ${index + 1} must be at least ${SHORTEST_KEY} random characters or bytes. \`openssl rand -hex 32\` makes one.`;
    throw new ChainCapsError("invalid-input", message);
  }
  const hash = sha256(concatBytes(encoder.encode("chaincaps key id\0"), secret));
  return { id: bytesToHex(hash.subarray(0, 6)), cipher: new Cipher(secret) };
}

export function operatorKeys(given: unknown): OperatorKeys {
  const [first, ...others] = isList(given) ? given.map(operatorKey) : [];
  if (first) return [first, ...others];
  throw new ChainCapsError("invalid-input", "encryptionKeys must be a list of at least one key.");
}

const placeOf = (...names: string[]) => JSON.stringify(names);

/** Turns entries into what one store holds of them, and back. An entry in the clear passes as it is. */
export class Keyring {
  /** The id of the key that encrypts. */
  readonly current: string;
  readonly #store: Store;
  readonly #keys: OperatorKeys;
  #dataKeys: ReadonlyMap<string, Cipher> | undefined;

  constructor(store: Store, keys: OperatorKeys) {
    this.current = keys[0].id;
    this.#store = store;
    this.#keys = keys;
  }

  /** Rejects unless these are the store's keys. It writes nothing. */
  async check(): Promise<void> {
    if (!this.#dataKeys) await this.#load();
  }

  async #load(): Promise<ReadonlyMap<string, Cipher>> {
    const found = new Map<string, Cipher>();
    for (const [name, stored] of await this.#store.list(DATA_KEYS)) {
      const { key } = decode<{ key: string }>(await this.decryptRecord(DATA_KEYS, name, stored));
      found.set(name, new Cipher(hexToBytes(key)));
    }
    return (this.#dataKeys = found);
  }

  async #dataKey(name: string): Promise<Cipher | undefined> {
    return this.#dataKeys?.get(name) ?? (await this.#load()).get(name);
  }

  async #ownDataKey(name: string): Promise<Cipher> {
    let cipher = await this.#dataKey(name);
    if (cipher) return cipher;
    // Of several processes that start at once, the first to write wins and all read its key.
    const to = await this.#encryptRecord(DATA_KEYS, name, encode({ key: randomHex(32) }));
    await this.#store.swap(DATA_KEYS, name, { to });
    cipher = await this.#dataKey(name);
    if (cipher) return cipher;
    throw corrupt();
  }

  /** From now on, a guard that lacks the current key is refused. */
  async claim(): Promise<void> {
    await this.#ownDataKey(this.current);
  }

  async #encryptRecord(space: string, key: string, text: string): Promise<string> {
    const data = await this.#keys[0].cipher.encrypt(placeOf(space, key), text);
    return inEnvelope({ key: this.current, data });
  }

  async encryptRecord(space: string, key: string, text: string): Promise<string> {
    await this.claim();
    return this.#encryptRecord(space, key, text);
  }

  async decryptRecord(space: string, key: string, stored: string): Promise<string> {
    const envelope = envelopeOf(stored);
    if (!envelope) return stored;
    const cipher = this.#keys.find(({ id }) => id === envelope.key)?.cipher;
    if (!cipher) throw lacksKey(envelope.key);
    return cipher.decrypt(placeOf(space, key), envelope.data);
  }

  /** Several facts as one. The same ones give the same text, so that adding them again adds nothing. */
  async encryptFacts(conversation: string, facts: readonly string[]): Promise<string> {
    const cipher = await this.#ownDataKey(this.current);
    const data = await cipher.encrypt(placeOf(conversation), facts.join("\0"), {
      repeatable: true,
    });
    return inEnvelope({ key: this.current, data });
  }

  async decryptFacts(conversation: string, stored: string): Promise<string[]> {
    const envelope = envelopeOf(stored);
    if (!envelope) return [stored];
    const cipher = await this.#dataKey(envelope.key);
    if (!cipher) throw corrupt();
    return (await cipher.decrypt(placeOf(conversation), envelope.data)).split("\0");
  }

  async hideName(space: string, key: string): Promise<string> {
    return (await this.#ownDataKey(NAMES)).digest(placeOf(space), key);
  }
}
