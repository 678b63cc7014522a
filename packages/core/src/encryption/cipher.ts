// AES-256-GCM and HMAC-SHA-256 on Web Crypto, each with a key of its own that HKDF derives.
import { bytesToHex } from "@noble/hashes/utils.js";
import { corrupt } from "../store/format.ts";

type Bytes = Uint8Array<ArrayBuffer>;
type Key = Awaited<ReturnType<typeof crypto.subtle.importKey>>;

const NONCE_BYTES = 12;
const [encoder, decoder] = [new TextEncoder(), new TextDecoder()];

function toBase64(bytes: Uint8Array): string {
  let binary = "";
  for (let at = 0; at < bytes.length; at += 8192)
    binary += Reflect.apply(String.fromCharCode, null, bytes.subarray(at, at + 8192)) as string;
  return btoa(binary);
}

function fromBase64(text: string): Bytes {
  const binary = atob(text);
  const bytes = new Uint8Array(binary.length);
  for (let at = 0; at < bytes.length; at++) bytes[at] = binary.charCodeAt(at);
  return bytes;
}

function gcm(iv: Bytes, place: string) {
  return { name: "AES-GCM", iv, additionalData: encoder.encode(place) };
}

/** What is encrypted for one `place` opens in no other. */
export class Cipher {
  readonly #secret: Bytes;
  #keys: Promise<[aes: Key, hmac: Key]> | undefined;

  constructor(secret: Uint8Array) {
    this.#secret = new Uint8Array(secret);
  }

  async #derive(): Promise<[Key, Key]> {
    const { subtle } = crypto;
    const root = await subtle.importKey("raw", this.#secret, "HKDF", false, ["deriveKey"]);
    const derive = (kind: { name: string; length: 256; hash?: string }, uses: Key["usages"]) => {
      const info = encoder.encode(`chaincaps store ${kind.name}`);
      const hkdf = { name: "HKDF", hash: "SHA-256", salt: new Uint8Array(), info };
      return subtle.deriveKey(hkdf, root, kind, false, uses);
    };
    return Promise.all([
      derive({ name: "AES-GCM", length: 256 }, ["encrypt", "decrypt"]),
      derive({ name: "HMAC", length: 256, hash: "SHA-256" }, ["sign"]),
    ]);
  }

  async #sign(place: string, text: string): Promise<Bytes> {
    const [, hmac] = await (this.#keys ??= this.#derive());
    const message = encoder.encode(`${place}\0${text}`);
    return new Uint8Array(await crypto.subtle.sign("HMAC", hmac, message));
  }

  /** A digest against which nobody without the key can test a guess. */
  async digest(place: string, text: string): Promise<string> {
    return bytesToHex((await this.#sign(place, text)).subarray(0, 16));
  }

  /** With `repeatable`, the nonce is a digest of the text, so equal texts give equal results. */
  async encrypt(place: string, text: string, { repeatable = false } = {}): Promise<string> {
    const [aes] = await (this.#keys ??= this.#derive());
    const nonce = repeatable
      ? (await this.#sign(place, text)).slice(0, NONCE_BYTES)
      : crypto.getRandomValues(new Uint8Array(NONCE_BYTES));
    const body = await crypto.subtle.encrypt(gcm(nonce, place), aes, encoder.encode(text));
    // A nonce fills whole groups of base64, so the two parts join into one encoding.
    return toBase64(nonce) + toBase64(new Uint8Array(body));
  }

  async decrypt(place: string, data: string): Promise<string> {
    const [aes] = await (this.#keys ??= this.#derive());
    try {
      const bytes = fromBase64(data);
      const [nonce, body] = [bytes.subarray(0, NONCE_BYTES), bytes.subarray(NONCE_BYTES)];
      return decoder.decode(await crypto.subtle.decrypt(gcm(nonce, place), aes, body));
    } catch (cause) {
      throw corrupt(cause);
    }
  }
}
