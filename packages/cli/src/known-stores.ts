// A hook lives for one event, and a proxy for one run of its host. So the home remembers the identity
// of each store that they have used, in a file of its own, and they notice when it is gone.
import { createHash, randomUUID } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { UsageError } from "./command.ts";
import { homePath } from "./home.ts";
import type { Address } from "./store-address.ts";

function fileFor({ name, isDefault }: Address): string {
  const file = isDefault ? "default" : createHash("sha256").update(name).digest("hex").slice(0, 32);
  return join(homePath(), "stores", file);
}

export function knownIdentity(address: Address): string | undefined {
  const file = fileFor(address);
  if (!existsSync(file)) return undefined;
  const identity = readFileSync(file, "utf8").trim();
  if (/^\w{32}$/.test(identity)) return identity;
  throw new UsageError(
    `${file} should hold the store's identity, and is damaged. ` +
      "If the store is the right one, run `chaincaps store --start-afresh`, which keeps what it holds.",
  );
}

export function rememberIdentity(address: Address, identity: string): void {
  const file = fileFor(address);
  const draft = `${file}.${randomUUID()}`;
  mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
  writeFileSync(draft, `${identity}\n`, { mode: 0o600, flush: true });
  renameSync(draft, file);
}
