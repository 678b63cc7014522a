import { sha256 } from "@noble/hashes/sha2.js";
import { bytesToHex } from "@noble/hashes/utils.js";

const encoder = new TextEncoder();

/** SHA-256 in hex. Web Crypto has no synchronous form, and decisions are made synchronously. */
export function digest(text: string): string {
  return bytesToHex(sha256(encoder.encode(text)));
}

/** 128 bits of {@link digest}, for ids that are stored many times over. */
export function shortDigest(text: string): string {
  return digest(text).slice(0, 32);
}

/** JSON with sorted keys, so that equal values have equal text. */
export function stableJson(value: unknown, bigint = (big: bigint) => `${big}n`): string {
  return JSON.stringify(value ?? null, (_key, part: unknown) => {
    if (typeof part === "bigint") return bigint(part);
    if (part instanceof Map || part instanceof Set) return [...(part as Iterable<unknown>)];
    if (typeof part !== "object" || part === null || Array.isArray(part)) return part;
    return Object.fromEntries(Object.entries(part).sort(([a], [b]) => (a < b ? -1 : 1)));
  });
}

/**
 * A quick 53-bit hash that recognises a message of the history. It need not resist collisions:
 * whoever can edit the history could paste the same text as the user.
 */
export function fingerprint(text: string, seed: number): number {
  let low = 0x811c9dc5 ^ seed;
  let high = text.length;
  // Two code units a step, since the whole history is hashed for each request.
  for (let index = 0, { length } = text; index < length; index += 2) {
    const second = index + 1 < length ? text.charCodeAt(index + 1) : 0;
    const pair = text.charCodeAt(index) | (second << 16);
    low = Math.imul(low ^ pair, 0xcc9e2d51) ^ (low >>> 16);
    high = Math.imul(high + pair, 0x9e3779b1) ^ (high >>> 15);
  }
  return (Math.imul(high, 0x85ebca6b) >>> 11) * 2 ** 32 + (low >>> 0);
}
