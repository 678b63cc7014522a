// The layers between a guard and its store, and the jobs that reach beneath them.
import type { Removal, RemovalOptions, Rotation, RotationOptions } from "../api/upkeep.ts";
import { bareStore, encryptedStore, refusingEncrypted } from "../encryption/encrypted-store.ts";
import { Keyring, type OperatorKeys, operatorKeys } from "../encryption/keyring.ts";
import { rotate } from "../encryption/rotate.ts";
import { ChainCapsError } from "../errors.ts";
import { Activity, goneConversations } from "../retention/activity.ts";
import { removeIdle } from "../retention/remove-idle.ts";
import { retainedStore } from "../retention/retained-store.ts";
import type { Store } from "../store/store.ts";
import { timedStore } from "../store/timed-store.ts";
import type { Runtime } from "./scene.ts";

export class Upkeep {
  /** The application's store, through its encryption if there are keys. */
  readonly given: Store;
  /** What conversations use. */
  readonly store: Store;
  readonly activity: Activity;
  readonly #keys: OperatorKeys | undefined;
  /** Where adding a fact is no use of a conversation. */
  readonly #unnoted: Store;
  /** Where entries are as they are stored. */
  readonly #bare: Store;

  constructor(store: Store, keys: unknown, timeoutMs: number) {
    this.#keys = keys === undefined ? undefined : operatorKeys(keys);
    this.given = this.#keys ? encryptedStore(bareStore(store), this.#keys) : store;
    const timed = timedStore(this.given, timeoutMs);
    this.#bare = timedStore(bareStore(store), timeoutMs);
    this.#unnoted = this.#keys ? timed : refusingEncrypted(timed);
    this.activity = new Activity(timed);
    this.store = retainedStore(this.#unnoted, this.activity);
  }

  async conversations(): Promise<string[]> {
    const gone = await goneConversations(this.store);
    return (await this.store.conversations()).filter((id) => !gone.has(id));
  }

  async removeIdle({ actions, approvals }: Runtime, options: RemovalOptions): Promise<Removal> {
    const removal = await removeIdle(this.#unnoted, actions, options);
    // Listing drops the pointers to requests that are gone, and the requests that have expired.
    if (!options.dryRun) await approvals.pending();
    return removal;
  }

  async rotateKeys({ actions }: Runtime, options: RotationOptions): Promise<Rotation> {
    if (!this.#keys)
      throw new ChainCapsError("invalid-input", "rotateKeys needs a guard with encryptionKeys.");
    const keyring = new Keyring(this.#bare, this.#keys);
    await keyring.check();
    return actions.perform({ action: "rotate-key", keyId: keyring.current }, options, () =>
      rotate(this.#bare, keyring, options.offline === true),
    );
  }
}
