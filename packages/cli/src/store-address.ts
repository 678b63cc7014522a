import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { UsageError } from "./command.ts";
import { absolutePath, homePath } from "./home.ts";

export interface Address {
  readonly kind: "sqlite" | "redis" | "postgres";
  /** The file's path, or the server's URL. */
  readonly location: string;
  /** The same without a password, so that it may be shown. */
  readonly name: string;
  /** Whether it is the file in the home. */
  readonly isDefault: boolean;
}

const defaultPath = () => join(homePath(), "state.db");

function file(path: string): Address {
  return { kind: "sqlite", location: path, name: path, isDefault: path === defaultPath() };
}

// The URL may hold a password, so no message repeats it.
function server(kind: Address["kind"], location: string, scheme: string): Address {
  const url = URL.parse(location);
  if (!url || !location.startsWith("//", scheme.length + 1))
    throw new UsageError(`the store's URL is not of the form ${scheme}://USER:PASSWORD@HOST:PORT.`);
  url.password = "";
  for (const key of [...url.searchParams.keys()])
    if (!["prefix", "schema", "host", "port", "user"].includes(key)) url.searchParams.delete(key);
  return { kind, location, name: url.href, isDefault: false };
}

/** The store that `--store` or `CHAINCAPS_STORE` names, or else SQLite in the home. */
export function addressOf(option: string | undefined): Address {
  const url = option ?? process.env.CHAINCAPS_STORE;
  if (!url) return file(defaultPath());
  // One letter is a Windows drive, not a scheme.
  const scheme = /^([a-z][a-z\d+.-]+):/i.exec(url)?.[1]?.toLowerCase();
  switch (scheme) {
    case undefined:
      return file(absolutePath(url));
    case "sqlite":
      return file(absolutePath(url.replace(/^sqlite:(\/\/)?/i, "")));
    case "file":
      return file(fileURLToPath(url));
    case "redis":
    case "rediss":
      return server("redis", url, scheme);
    case "postgres":
    case "postgresql":
      return server("postgres", url, scheme);
    default:
      throw new UsageError(
        `"${scheme}:" is no kind of store. Use sqlite:PATH, redis://, rediss:// or postgres://.`,
      );
  }
}
