/**
 * What a person is asked. Plain JSON, and safe to print. It may hold sealed values and unseen
 * origins, so never pass it to a model.
 */
export interface ApprovalRequest {
  readonly id: string;
  readonly conversation: string;
  readonly server?: string;
  readonly tool: string;
  readonly callId?: string;
  /** The canonical destinations that need an approval. */
  readonly destinations: readonly string[];
  /** The origins whose data is at stake. */
  readonly sources: readonly string[];
  /** The real arguments, with padding and invisible characters made visible. */
  readonly arguments: string;
  /** All of the above as a few lines of plain text. */
  readonly summary: string;
  /** ISO 8601. */
  readonly expires: string;
}

/** What the person said. Anything but `allow: true` is a refusal. */
export interface ApprovalAnswer {
  readonly allow: boolean;
  /** `conversation` also grants these destinations, for these sources, from here on. */
  readonly scope?: "once" | "conversation" | undefined;
  /** Who answered, for the audit log. */
  readonly approver?: string | undefined;
}

/** Asks a person and waits for the answer. */
export type Approver = (
  request: ApprovalRequest,
) => Promise<ApprovalAnswer | boolean> | ApprovalAnswer | boolean;
