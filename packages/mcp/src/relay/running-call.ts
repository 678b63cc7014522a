import type { Admitted, Call, Conversation, Labelled, Outcome } from "@chaincaps/core";

export const withheld = {
  status: "replaced",
  isError: true,
  message: "ChainCaps withheld this result, because it cannot tell where its data came from.",
} as const satisfies Labelled;

/** An admitted call. In MCP its outcomes can go on after its end: a task is fetched twice, say. */
export class RunningCall {
  readonly conversation: Conversation;
  readonly call: Call;
  readonly admitted: Admitted;
  readonly progressToken: unknown;
  /** The server's messages up to this one had arrived when its progress was last labelled. */
  labelledThrough = 0;
  readonly #running: Set<RunningCall>;
  #substitute: Labelled | undefined;

  constructor(
    call: Call,
    admitted: Admitted,
    context: { conversation: Conversation; progressToken: unknown; running: Set<RunningCall> },
  ) {
    this.call = call;
    this.admitted = admitted;
    this.conversation = context.conversation;
    this.progressToken = context.progressToken;
    this.#running = context.running.add(this);
  }

  /** Labels an outcome in the conversation that is about to see it. */
  async label(outcome: Outcome, reader = this.conversation): Promise<Labelled> {
    const isOwn = reader.id === this.conversation.id;
    if (isOwn && this.#substitute) return this.#substitute;
    if (!isOwn || !this.#running.has(this)) {
      return this.admitted.sealed ? withheld : reader.labelResult(this.call, outcome);
    }
    if (outcome.partial) return this.admitted.label(outcome);
    this.#running.delete(this);
    const labelled = await this.admitted.label(outcome);
    if (labelled.status === "replaced") this.#substitute = labelled;
    return labelled;
  }

  /** Labels output that is not the result, such as progress, and says whether it may be shown. */
  async mayShowProgress(reader = this.conversation): Promise<boolean> {
    const { status } = await this.label({ result: undefined, partial: true }, reader);
    return status === "shown" && !this.admitted.sealed;
  }

  async end(): Promise<void> {
    if (this.#running.delete(this)) await this.admitted.release();
  }
}
