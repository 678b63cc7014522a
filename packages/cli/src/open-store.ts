import { existsSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { UsageError } from "./command.ts";
import { absolutePath, ensureHome } from "./home.ts";
import type { OpenStore } from "./store-connection.ts";

/**
 * Opens the store that `--store` or `CHAINCAPS_STORE` names, or else SQLite in the home. With
 * `existing`, a named file is not made: a misspelt path would show every conversation as clean.
 */
export async function openStore(
  option: string | undefined,
  { existing = false } = {},
): Promise<OpenStore> {
  const openFile = (path: string) => {
    if (existing && !existsSync(path)) throw new UsageError(`there is no store at ${path}.`);
    return openSqlite(path);
  };
  const url = option ?? process.env.CHAINCAPS_STORE;
  if (!url) return openSqlite(join(ensureHome(), "state.db"));
  // One letter is a Windows drive, not a scheme.
  const scheme = /^([a-z][a-z\d+.-]+):/i.exec(url)?.[1]?.toLowerCase();
  switch (scheme) {
    case undefined:
      return openFile(absolutePath(url));
    case "sqlite":
      return openFile(absolutePath(url.replace(/^sqlite:(\/\/)?/i, "")));
    case "file":
      return openFile(fileURLToPath(url));
    case "redis":
    case "rediss":
      return (await import("./connect-redis.ts")).connectRedis(checked(url, scheme));
    case "postgres":
    case "postgresql":
      return (await import("./connect-postgres.ts")).connectPostgres(checked(url, scheme));
    default:
      throw new UsageError(
        `"${scheme}:" is no kind of store. Use sqlite:PATH, redis://, rediss:// or postgres://.`,
      );
  }
}

// The URL may hold a password, so no message repeats it.
function checked(url: string, scheme: string): string {
  if (URL.canParse(url) && url.startsWith("//", scheme.length + 1)) return url;
  throw new UsageError(`the store's URL is not of the form ${scheme}://USER:PASSWORD@HOST:PORT.`);
}

async function openSqlite(path: string): Promise<OpenStore> {
  const store = (await import("@chaincaps/store-sqlite")).sqliteStore(path);
  return {
    store,
    files: ["", "-wal", "-shm", "-journal"].map((suffix) => path + suffix),
    close: () => store.close(),
  };
}
