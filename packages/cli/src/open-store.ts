import { existsSync, rmSync, statSync } from "node:fs";
import { memoryStore, type Store, type StoreOptions } from "@chaincaps/core";
import { UsageError } from "./command.ts";
import { ensureHome } from "./home.ts";
import { knownIdentity, rememberIdentity } from "./known-stores.ts";
import { warn } from "./output.ts";
import { type Address, addressOf } from "./store-address.ts";
import type { FirstUse, OpenStore } from "./store-connection.ts";

const sideFilesOf = (path: string) => ["-wal", "-shm", "-journal"].map((suffix) => path + suffix);

async function connect(
  address: Address,
  options: StoreOptions,
  first: FirstUse,
): Promise<OpenStore> {
  const { kind, location, isDefault } = address;
  if (kind === "redis")
    return (await import("./connect-redis.ts")).connectRedis(location, options, first);
  if (kind === "postgres")
    return (await import("./connect-postgres.ts")).connectPostgres(location, options, first);
  if (isDefault && options.create) ensureHome();
  const store = (await import("@chaincaps/store-sqlite")).sqliteStore(location, options);
  return { store, files: [location, ...sideFilesOf(location)], close: () => store.close() };
}

const answers = (store: Store) => store.read("");

/**
 * Opens the store that `option` or the environment names. It must be the one that `pin` or
 * `CHAINCAPS_STORE_ID` names, or else the one that was last used there. With `existing`, nothing is
 * made: a misspelt name would show every conversation as clean.
 */
export async function openStore(
  option: string | undefined,
  { existing = false, pin }: { existing?: boolean; pin?: string | undefined } = {},
): Promise<OpenStore> {
  const address = addressOf(option);
  const known = knownIdentity(address);
  const identity = pin ?? pinInEnvironment() ?? known;
  if (
    existing &&
    identity === undefined &&
    address.kind === "sqlite" &&
    !existsSync(address.location)
  ) {
    if (option || process.env.CHAINCAPS_STORE)
      throw new UsageError(`there is no store at ${address.name}.`);
    // Nothing has run here yet.
    return { store: memoryStore(), files: [], close: () => undefined };
  }
  const opened = await connect(address, { identity, create: !existing }, answers);
  if (existing || (known !== undefined && identity === known)) return opened;
  try {
    await remember(address, opened.store);
  } catch (error) {
    // A store that lives elsewhere needs no home that can be written.
    if (!address.isDefault && error instanceof Error && "syscall" in error) {
      if (identity === undefined)
        warn(
          "the home cannot be written, so a restart will not notice a lost store. Use --store-id.",
        );
      return opened;
    }
    await opened.close();
    throw error;
  }
  return opened;
}

function pinInEnvironment(): string | undefined {
  const { CHAINCAPS_STORE_ID: pin } = process.env;
  return pin === "" ? undefined : pin;
}

async function remember(address: Address, store: Store): Promise<void> {
  const identity = await store.identity?.();
  if (identity !== undefined) rememberIdentity(address, identity);
}

/** Opens whatever is at the address, whichever store was there before, and makes what is missing. */
export function openAfresh(address: Address): Promise<OpenStore> {
  const { kind, location } = address;
  // They belong to the lost file, and a process that still runs may hold them.
  if (kind === "sqlite" && !statSync(location, { throwIfNoEntry: false })?.size)
    for (const file of sideFilesOf(location)) rmSync(file, { force: true });
  return connect(address, { create: true }, async (store) => store.startAfresh?.());
}
