import type { ActionOptions } from "./action.ts";

export interface RemovalOptions extends ActionOptions {
  /** How long a conversation must have been idle, by the store's clock. A minute is added to it. */
  readonly idleMs: number;
  /** Only say what would be done. */
  readonly dryRun?: boolean | undefined;
}

export interface Removal {
  /** The ids of the conversations that were removed, with those of their children. */
  readonly removed: readonly string[];
  /** Those that had no time of last use. They were kept, and count as idle from now. */
  readonly undated: readonly string[];
}

export interface RotationOptions extends ActionOptions {
  /**
   * You have stopped every other guard on this store, so facts can be rewritten too. A restriction
   * that a running guard stores meanwhile could be lost.
   */
  readonly offline?: boolean | undefined;
}

export interface Rotation {
  /** The id of the first key. The store needs no other now. */
  readonly keyId: string;
  /** How many records were encrypted anew. */
  readonly records: number;
  /** How many conversations had their facts rewritten, which only an `offline` run does. */
  readonly conversations: number;
  /** Conversations with facts from before the first key, such as users' messages, still in the clear. */
  readonly unencrypted: readonly string[];
}
