import { readFileSync } from "node:fs";
import { isChainCapsError } from "@chaincaps/core";
import { decodeText } from "@chaincaps/core/engine";
import { UsageError } from "./command.ts";
import { absolutePath } from "./home.ts";

export interface KeyValues {
  readonly "store-key"?: string | undefined;
}

const NAMED = "the file that --store-key or CHAINCAPS_STORE_KEY_FILE names";

export function storeKeyPath(values: KeyValues): string | undefined {
  if (values["store-key"] === "") throw new UsageError("--store-key needs a file.");
  const given = values["store-key"] ?? process.env.CHAINCAPS_STORE_KEY_FILE;
  return given ? absolutePath(given) : undefined;
}

// No message repeats the path, in case someone has given the key itself in its place.
function linesOf(path: string): string[] {
  try {
    return decodeText(readFileSync(path)).split(/\r\n?|\n/);
  } catch (error) {
    const why = isChainCapsError(error) ? "it is no text" : (error as NodeJS.ErrnoException).code;
    throw new UsageError(
      `cannot read ${NAMED} (${String(why)}). For a first key, run: openssl rand -hex 32 > FILE`,
    );
  }
}

/** The keys in the file, one a line. Empty lines and those that start with `#` are skipped. */
export function readStoreKeys(values: KeyValues): string[] | undefined {
  const path = storeKeyPath(values);
  if (path === undefined) return undefined;
  const keys = linesOf(path).flatMap((line, index) => {
    const key = line.trim();
    if (key === "" || key.startsWith("#")) return [];
    // A note beside a key would become part of it, and editing the note would lose the store.
    if (/^[!-~]{32,}$/.test(key)) return [key];
    throw new UsageError(
      `line ${index + 1} of ${NAMED} is no key. A key is at least 32 random ASCII characters, alone on its line.`,
    );
  });
  if (keys.length === 0) throw new UsageError(`${NAMED} holds no key.`);
  return keys;
}

/** The key file to write into a host's settings. One that does not load would stop every call. */
export function usableStoreKey(values: KeyValues): string | undefined {
  return readStoreKeys(values) && storeKeyPath(values);
}
