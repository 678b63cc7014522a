import type { Call, Labelled, Outcome, Substitute } from "../api/call.ts";
import type { Conversation } from "../api/conversation.ts";
import { digest, stableJson } from "../text/digest.ts";

/** In a history, the result of a tool that the client ran. */
export interface ClientResult {
  readonly role: "client";
  readonly callId: string;
  /** The call that it answers. Where several in one reply had its id, it may answer any of them. */
  readonly calls: readonly Call[];
  readonly outcome: Outcome;
}

/**
 * Audits calls that came from the client, before their results are recorded: a record of a result
 * also vouches for its call, whose arguments may be from another conversation.
 */
export async function auditCalls(conversation: Conversation, callIds: string[]): Promise<void> {
  if (callIds.length > 0) await conversation.beginTurn([{ role: "assistant", callIds }]);
}

/** Labels the results that a client sends: again in each run, as it resends even those we replaced. */
export class ClientResults {
  readonly #conversation: Conversation;
  /** Providers reuse ids, so the whole call and its outcome are the key. */
  readonly #labelled = new Map<string, Labelled>();

  constructor(conversation: Conversation) {
    this.#conversation = conversation;
  }

  /** What the model gets in place of the result, if it may not see that. */
  async label(result: ClientResult): Promise<Substitute | undefined> {
    const { callId, calls, outcome } = result;
    const keyOf = (form: Outcome) => digest(stableJson([callId, calls, form]));
    const labelled = this.#labelled.get(keyOf(outcome)) ?? (await this.#labelAnew(result));
    this.#labelled.set(keyOf(outcome), labelled);
    if (labelled.status === "shown") return undefined;
    // A framework may hand our substitute back at its next step.
    const { isError, message } = labelled;
    this.#labelled.set(keyOf(isError ? { error: message } : { result: message }), labelled);
    return labelled;
  }

  async #labelAnew({ callId, calls, outcome }: ClientResult): Promise<Labelled> {
    await auditCalls(this.#conversation, [callId]);
    for (const call of calls) {
      // The history keeps the real result, so one that was replaced must never count as recorded.
      const labelled = await this.#conversation.labelResult(call, outcome);
      if (labelled.status !== "shown") return labelled;
    }
    await this.#conversation.labelContext({ origins: [], callId });
    return { status: "shown" };
  }
}
