import { StoreError } from "../errors.ts";
import { isRecord, parseStructure } from "../text/values.ts";

export function corrupt(cause?: unknown): StoreError {
  return new StoreError("store-corrupt", "The store holds an entry that cannot be read.", {
    cause,
  });
}

/** The stored text of a fact or record. */
export function encode<T extends object = object>(value: NoInfer<T>): string {
  return JSON.stringify({ v: 1, ...value });
}

/** An encrypted fact or record: the id of its key, and in base64 the nonce and what AES-GCM gave. */
export interface Envelope {
  readonly key: string;
  readonly data: string;
}

const ENVELOPE_START = '{"v":2,"encrypted":';

/** It is format 2, so a release that cannot decrypt refuses it. */
export function inEnvelope(envelope: Envelope): string {
  return `${ENVELOPE_START}${JSON.stringify(envelope)}}`;
}

/** Undefined for an entry in the clear. */
export function envelopeOf(text: string): Envelope | undefined {
  if (!text.startsWith(ENVELOPE_START)) return undefined;
  const { encrypted } = (parseStructure(text) ?? {}) as { encrypted?: Partial<Envelope> | null };
  const { key, data } = encrypted ?? {};
  if (typeof key === "string" && /^[\da-f]+$/.test(key) && typeof data === "string")
    return { key, data };
  throw corrupt();
}

export function lacksKey(id = "(unknown)"): StoreError {
  const message = `The store is encrypted with the key whose id is ${id}, and this guard was not given that key.`;
  return new StoreError("store-key", message);
}

/** Reads what {@link encode} wrote. `newest` is the highest format that such an entry may have. */
// eslint-disable-next-line @typescript-eslint/no-unnecessary-type-parameters -- the caller knows the space
export function decode<T extends object>(text: string, newest = 1): T {
  const envelope = envelopeOf(text);
  if (envelope) throw lacksKey(envelope.key);
  let value: unknown;
  try {
    value = JSON.parse(text);
  } catch {
    // The parser's message quotes the text.
    throw corrupt();
  }
  if (!isRecord(value) || typeof value.v !== "number") throw corrupt();
  if (!Number.isInteger(value.v) || value.v < 1 || value.v > newest) {
    const message = `The store holds an entry of format ${value.v}; this release reads format ${newest}.`;
    throw new StoreError("store-version", message);
  }
  return value as T;
}

/** The space of the records that are deleted with a conversation. */
export function spaceOf(conversation: string): string {
  return `conversation:${conversation}`;
}

/** In that space, what starts the key of an approval. */
export const APPROVAL = "approval:";

/** The spaces that all conversations share, and that are encrypted if there is a key. */
export const privateSpaces = {
  signingKeys: "keys",
  pendingApprovals: "pending-approvals",
  hostCalls: "host-calls",
  rewrites: "rewrites",
} as const;
