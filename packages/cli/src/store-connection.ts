import type { Store } from "@chaincaps/core";

/** The first request to a server. If it fails, the connection is closed. */
export type FirstUse = (store: Store) => Promise<unknown>;

export interface OpenStore {
  readonly store: Store;
  /** The local files that hold it, which no tool may touch. */
  readonly files: readonly string[];
  close(): Promise<void> | void;
}
