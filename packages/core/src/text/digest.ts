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

export function randomHex(bytes: number): string {
  return bytesToHex(crypto.getRandomValues(new Uint8Array(bytes)));
}

/** JSON with sorted keys, so that equal values have equal text. */
export function stableJson(value: unknown): string {
  return JSON.stringify(value ?? null, (_key, part: unknown) => {
    if (typeof part === "bigint") return `${part}n`;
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
  for (let index = 0; index < text.length; index++) {
    const unit = text.charCodeAt(index);
    low = Math.imul(low ^ unit, 0x01000193);
    high = Math.imul(high + unit, 0x9e3779b1) ^ (high >>> 15);
  }
  return (Math.imul(high, 0x85ebca6b) >>> 11) * 2 ** 32 + (low >>> 0);
}
