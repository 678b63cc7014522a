import { bytesToHex, hexToBytes } from "@noble/hashes/utils.js";
import { ChainCapsError } from "../errors.ts";
import { randomHex } from "../random.ts";
import { corrupt, decode, encode, privateSpaces } from "../store/format.ts";
import type { Store } from "../store/store.ts";

const encoder = new TextEncoder();
type Key = Awaited<ReturnType<typeof crypto.subtle.importKey>>;

/** What a person consented to. */
export interface Consent {
  readonly request: string;
  /** A digest of the conversation, the tool, the call's id and its exact arguments. */
  readonly binding: string;
  /** A digest of every restriction that fed the call, and of its canonical destinations. */
  readonly lineage: string;
  readonly expires: number;
  readonly scope: "once" | "conversation";
  readonly approver: string | undefined;
}

function message({ request, binding, lineage, expires, scope, approver }: Consent) {
  return encoder.encode(
    JSON.stringify(["chaincaps approval 1", request, binding, lineage, expires, scope, approver]),
  );
}

/** Signs and verifies consent with HMAC-SHA-256. */
export class TokenSigner {
  readonly #store: Store;
  readonly #secret: Uint8Array<ArrayBuffer> | undefined;
  #key: Key | undefined;

  constructor(store: Store, secret: string | Uint8Array | undefined) {
    this.#store = store;
    this.#secret =
      typeof secret === "string" ? encoder.encode(secret) : secret && new Uint8Array(secret);
    if (this.#secret && this.#secret.length < 16) {
      throw new ChainCapsError("invalid-input", "approvalKey must be at least 16 bytes long.");
    }
  }

  async #storedSecret(): Promise<Uint8Array<ArrayBuffer>> {
    // Of several processes that start at once, the first to write wins and all read its key.
    await this.#store.swap(privateSpaces.signingKeys, "approval", {
      to: encode<{ key: string }>({ key: randomHex(32) }),
    });
    const stored = await this.#store.get(privateSpaces.signingKeys, "approval");
    if (stored === undefined) throw corrupt();
    return new Uint8Array(hexToBytes(decode<{ key: string }>(stored).key));
  }

  async #load(): Promise<Key> {
    if (this.#key) return this.#key;
    const secret = this.#secret ?? (await this.#storedSecret());
    const algorithm = { name: "HMAC", hash: "SHA-256" };
    return (this.#key = await crypto.subtle.importKey("raw", secret, algorithm, false, [
      "sign",
      "verify",
    ]));
  }

  async sign(consent: Consent): Promise<string> {
    const signature = await crypto.subtle.sign("HMAC", await this.#load(), message(consent));
    return `v1.${consent.request}.${bytesToHex(new Uint8Array(signature))}`;
  }

  async verify(token: string, consent: Consent): Promise<boolean> {
    const [, request, signature] = /^v1\.([\da-f]+)\.([\da-f]{64})$/.exec(token) ?? [];
    if (request !== consent.request || signature === undefined) return false;
    return crypto.subtle.verify(
      "HMAC",
      await this.#load(),
      new Uint8Array(hexToBytes(signature)),
      message(consent),
    );
  }
}
