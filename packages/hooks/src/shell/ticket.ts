// What the hook hands to the launcher. Commands of other chats may be able to list tickets, so
// each is encrypted under a key that only its own command line holds.
import { createCipheriv, createDecipheriv, randomBytes } from "node:crypto";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import type { Confinement } from "@chaincaps/core";
import type { Guarded } from "./settings.ts";

export type Fence = Pick<Confinement, "sees" | "hidden" | "writable" | "readOnly" | "hosts">;

export interface Plan extends Fence, Guarded {
  readonly command: string;
  readonly project: string;
  /** The chat's own temporary folder. Without one, the command gets one that ends with it. */
  readonly scratch: string | undefined;
  /** The toolchain's folders as programs name them, which may be links to those that are seen. */
  readonly toolchain: readonly string[];
  /** The guard's state directory. */
  readonly state: string;
  /** Whether the host's own sandbox, should the command land in it, has a proxy that passes nothing. */
  readonly isHostProxyShut: boolean;
}

const CIPHER = "aes-256-gcm";
// A key is used once, so its nonce can be fixed.
const NONCE = Buffer.alloc(12);

/** Returns the key. */
export function writeTicket(path: string, plan: Plan): string {
  const key = randomBytes(32);
  const cipher = createCipheriv(CIPHER, key, NONCE);
  const body = Buffer.concat([cipher.update(JSON.stringify(plan)), cipher.final()]);
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  writeFileSync(path, Buffer.concat([cipher.getAuthTag(), body]), { mode: 0o600 });
  return key.toString("hex");
}

export function readTicket(path: string, key: string): Plan {
  const bytes = readFileSync(path);
  const decipher = createDecipheriv(CIPHER, Buffer.from(key, "hex"), NONCE);
  decipher.setAuthTag(bytes.subarray(0, 16));
  return JSON.parse(
    Buffer.concat([decipher.update(bytes.subarray(16)), decipher.final()]).toString(),
  ) as Plan;
}
