import { createHmac, createSecretKey, hash } from "node:crypto";
import { ChainCapsError } from "@chaincaps/core";

/** How the lines of a log are hashed: with a secret, or so that anyone can do it again. */
export interface ChainKey {
  /** Names the secret, and tells nothing of it. */
  readonly id: string | undefined;
  /** Hashes a line's text, without its `hash` field, behind the hash of the line before it. */
  link(previous: string, body: string): string;
}

const shortestKey = 32;

export function chainKey(secret?: string | Uint8Array): ChainKey {
  if (secret === undefined)
    return { id: undefined, link: (previous, body) => hash("sha256", previous + body) };
  const isBytes = typeof secret === "string" || secret instanceof Uint8Array;
  if (!isBytes || Buffer.byteLength(secret) < shortestKey) {
    const message = `An audit key needs at least ${shortestKey} bytes. Make one with: openssl rand -hex 32`;
    throw new ChainCapsError("invalid-input", message);
  }
  const key = createSecretKey(Buffer.from(secret));
  const link = (previous: string, body: string) =>
    createHmac("sha256", key)
      .update(previous + body)
      .digest("hex");
  return { id: link("", "key id").slice(0, 16), link };
}
