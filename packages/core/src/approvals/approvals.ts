import type { ApprovalAnswer, ApprovalRequest } from "../api/approval-request.ts";
import { ChainCapsError } from "../errors.ts";
import { APPROVAL, decode, encode, privateSpaces, spaceOf } from "../store/format.ts";
import type { Store } from "../store/store.ts";
import { storeTime } from "../store/timed-store.ts";
import { type Consent, TokenSigner } from "./approval-token.ts";

/** Where people answer the calls that wait for them. */
export interface Approvals {
  /**
   * The open requests, oldest first, of one conversation or of all.
   *
   * @example
   * for (const request of await guard.approvals.pending()) console.log(request.summary);
   */
  pending(conversation?: string): Promise<ApprovalRequest[]>;
  /**
   * Settles a request; admitting its call again then runs it once, or refuses it. Whoever can reach
   * this can approve, so authenticate them, and pass their `conversation`. Throws `approval-invalid`
   * if the request is unknown, settled, expired or another conversation's.
   *
   * @example
   * await guard.approvals.answer(request.id, { allow: true, approver: user.name });
   */
  answer(
    id: string,
    answer: ApprovalAnswer,
    options?: { conversation?: string | undefined },
  ): Promise<{ token?: string }>;
  /**
   * Drops a request whose call was cancelled.
   *
   * @example
   * signal.addEventListener("abort", () => guard.approvals.cancel(request.id));
   */
  cancel(id: string): Promise<void>;
}

/** The state of one call's approval. Only while it is pending does it hold the arguments. */
export interface ApprovalRecord {
  readonly id: string;
  readonly status: "pending" | "approved" | "refused" | "used";
  readonly lineage: string;
  /** By the store's clock. */
  readonly expires: number;
  readonly request?: ApprovalRequest | undefined;
  readonly token?: string | undefined;
  readonly scope?: Consent["scope"] | undefined;
  readonly approver?: string | undefined;
}

/** A record with the place and text that an atomic change to it needs. */
export interface Filed extends ApprovalRecord {
  readonly conversation: string;
  readonly binding: string;
  readonly text: string;
  /** The same moment by this process's clock, so that it can be compared with `Date.now()`. */
  readonly expires: number;
  /** `expires` as it is stored and signed. */
  readonly storedExpiry: number;
}

interface Pointer {
  readonly conversation: string;
  readonly binding: string;
}

const PENDING = privateSpaces.pendingApprovals;

function consentOf(filed: Filed, lineage: string): Consent {
  const { id, binding, storedExpiry: expires, scope = "once", approver } = filed;
  return { request: id, binding, lineage, expires, scope, approver };
}

export class ApprovalDesk implements Approvals {
  readonly ttlMs: number;
  readonly #store: Store;
  readonly #signer: TokenSigner;

  constructor(store: Store, key: string | Uint8Array | undefined, ttlMs: number) {
    this.#store = store;
    this.#signer = new TokenSigner(store, key);
    this.ttlMs = ttlMs;
  }

  async find({ conversation, binding }: Pointer): Promise<Filed | undefined> {
    const text = await this.#store.get(spaceOf(conversation), APPROVAL + binding);
    if (text === undefined) return undefined;
    const record = decode<ApprovalRecord>(text);
    const expires = record.expires - (await this.#storeIsAheadBy());
    return { ...record, conversation, binding, text, expires, storedExpiry: record.expires };
  }

  async #storeIsAheadBy(): Promise<number> {
    return (await storeTime(this.#store)) - Date.now();
  }

  async #change(
    { conversation, binding }: Pointer,
    old: Filed | undefined,
    record?: ApprovalRecord,
  ) {
    const to = record && encode<ApprovalRecord>(record);
    const changed = await this.#store.swap(spaceOf(conversation), APPROVAL + binding, {
      from: old?.text,
      to,
    });
    if (changed && old?.status === "pending") await this.#unlist(old.id, { conversation, binding });
    return changed;
  }

  #unlist(id: string, { conversation, binding }: Pointer): Promise<boolean> {
    return this.#store.swap(PENDING, id, { from: encode<Pointer>({ conversation, binding }) });
  }

  /** Files a request in place of `old`. False if another caller got there first. */
  async open(
    binding: string,
    request: ApprovalRequest,
    lineage: string,
    old: Filed | undefined,
  ): Promise<boolean> {
    const { id, conversation } = request;
    const pointer = { conversation, binding };
    const record: ApprovalRecord = {
      id,
      status: "pending",
      lineage,
      expires: Date.parse(request.expires) + (await this.#storeIsAheadBy()),
      request,
    };
    if (!(await this.#change(pointer, old, record))) return false;
    return this.#store.swap(PENDING, id, { to: encode<Pointer>(pointer) });
  }

  /** Whether a token is a person's consent to this call, with this lineage, and has not expired. */
  async isValid(filed: Filed, lineage: string, token = filed.token): Promise<boolean> {
    if (token === undefined || filed.expires < Date.now()) return false;
    return this.#signer.verify(token, consentOf(filed, lineage));
  }

  /** True for exactly one caller. */
  use(filed: Filed): Promise<boolean> {
    const { id, lineage, storedExpiry: expires } = filed;
    return this.#change(filed, filed, { id, status: "used", lineage, expires });
  }

  /** The request if it is still open. One that has expired is dropped, and its arguments with it. */
  async #follow(id: string, pointerText: string | undefined): Promise<Filed | undefined> {
    if (pointerText === undefined) return undefined;
    const pointer = decode<Pointer>(pointerText);
    const filed = await this.find(pointer);
    if (filed?.id !== id || filed.status !== "pending") await this.#unlist(id, pointer);
    else if (filed.expires < Date.now()) await this.#change(filed, filed);
    else return filed;
    return undefined;
  }

  async pending(conversation?: string): Promise<ApprovalRequest[]> {
    const requests: ApprovalRequest[] = [];
    for (const [id, text] of await this.#store.list(PENDING)) {
      if (conversation !== undefined && decode<Pointer>(text).conversation !== conversation)
        continue;
      const request = (await this.#follow(id, text))?.request;
      if (request) requests.push(request);
    }
    return requests.sort((a, b) => a.expires.localeCompare(b.expires));
  }

  async answer(
    id: string,
    answer: ApprovalAnswer,
    { conversation }: { conversation?: string | undefined } = {},
  ) {
    const filed = await this.#follow(id, await this.#store.get(PENDING, id));
    if (filed && (conversation ?? filed.conversation) === filed.conversation) {
      const { lineage, storedExpiry: expires } = filed;
      const allow = (answer.allow as unknown) === true;
      const scope = answer.scope === "conversation" ? "conversation" : "once";
      const approver = typeof answer.approver === "string" ? answer.approver : undefined;
      const token = allow
        ? await this.#signer.sign(consentOf({ ...filed, scope, approver }, lineage))
        : undefined;
      const record: ApprovalRecord = allow
        ? { id, status: "approved", lineage, expires, token, scope, approver }
        : { id, status: "refused", lineage, expires, approver };
      if (await this.#change(filed, filed, record)) return token === undefined ? {} : { token };
    }
    throw new ChainCapsError(
      "approval-invalid",
      "There is no such open request: it is unknown, settled or expired.",
    );
  }

  async cancel(id: string): Promise<void> {
    const filed = await this.#follow(id, await this.#store.get(PENDING, id));
    if (filed) await this.#change(filed, filed);
  }
}
