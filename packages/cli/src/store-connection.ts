import type { Store } from "@chaincaps/core";

export interface OpenStore {
  readonly store: Store;
  /** The local files that hold it, which no tool may touch. */
  readonly files: readonly string[];
  close(): Promise<void> | void;
}
