import { UsageError } from "./command.ts";
import { keyFile } from "./key-file.ts";

export interface KeyValues {
  readonly "store-key"?: string | undefined;
}

const storeKey = keyFile("store-key", "CHAINCAPS_STORE_KEY_FILE", "For a first key, run");

export const storeKeyPath = storeKey.pathIn;

/** The keys in the file, one a line. Empty lines and those that start with `#` are skipped. */
export function readStoreKeys(values: KeyValues): string[] | undefined {
  const text = storeKey.textIn(values);
  if (text === undefined) return undefined;
  const keys = text.split(/\r\n?|\n/).flatMap((line, index) => {
    const key = line.trim();
    if (key === "" || key.startsWith("#")) return [];
    // A note beside a key would become part of it, and editing the note would lose the store.
    if (/^[!-~]{32,}$/.test(key)) return [key];
    throw new UsageError(
      `line ${index + 1} of ${storeKey.named} is no key. A key is at least 32 random ASCII characters, alone on its line.`,
    );
  });
  if (keys.length === 0) throw new UsageError(`${storeKey.named} holds no key.`);
  return keys;
}

/** The key file to write into a host's settings. One that does not load would stop every call. */
export function usableStoreKey(values: KeyValues): string | undefined {
  return readStoreKeys(values) && storeKeyPath(values);
}
