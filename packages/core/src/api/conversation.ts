import type { Source } from "../budget/source.ts";
import type { Message } from "../kernel/context.ts";
import type { BudgetInput } from "../policy/input.ts";
import type { ActionOptions } from "./action.ts";
import type { ApprovalRequest, Approver } from "./approval-request.ts";
import type {
  AdmitOptions,
  Call,
  ContextLabel,
  Labelled,
  OriginOf,
  Outcome,
  Paused,
  Refused,
  RunResult,
} from "./call.ts";
import type { ConfinedCall, Confinement } from "./confinement.ts";
import type { Decision } from "./decision.ts";

export interface ConversationOptions {
  /** The values of the policy's `${…}`. They must come from the application, never the model. */
  readonly vars?: Readonly<Record<string, unknown>> | undefined;
  /** Asks this conversation's person, in place of the guard's `approve`. */
  readonly approve?: Approver | undefined;
}

/** The tool may run. Label every outcome, and end with one that is not partial, or `release`. */
export interface Admitted<Args = unknown> {
  readonly status: "admitted";
  readonly decision: Decision;
  /** Give the tool these: the very object passed in, or a copy with sealed handles filled in. */
  readonly args: Args;
  /** True if the result is sure to be sealed, so no side channel (events, progress) may carry it. */
  readonly sealed: boolean;
  /** Where a sub-agent that this tool starts belongs: the same budget, or an isolated copy. */
  readonly conversation: Conversation;
  /** Runs `work` so that `guard.current()` within it is this admission's `conversation`. */
  enter<T>(work: () => T): T;
  /** Narrows the budget, durably, before the model sees the outcome. Never rejects. */
  label(outcome: Outcome): Promise<Labelled>;
  /** Ends a call that has no outcome, as after a cancellation or an interrupt. Never rejects. */
  release(): Promise<void>;
}

/** What `conversation.admit` answers: the tool may run, must not run, or must wait for a person. */
export type Admission<Args = unknown> = Admitted<Args> | Refused | Paused;

/** A message that is about to be sent to the model. */
export type HistoryMessage =
  | Exclude<Message, { role: "tool" }>
  | {
      readonly role: "tool";
      readonly callId: string;
      /** With these, a result that we have no record of also meets what its tool reads. */
      readonly call?: Call | undefined;
      readonly outcome?: Outcome | undefined;
    };

/** One request to the model. */
export interface Turn {
  /**
   * Notes a call as the model emits it. It is then judged by what the model had seen, so that the
   * verdicts of parallel calls do not depend on which of them finishes first.
   */
  issue(call: { readonly id: string; readonly tool: string }): void;
  /**
   * Notes all the text of one part of the reply that has been streamed so far. Any start of it then
   * counts as recorded, wherever the user presses Stop.
   */
  show(part: string, text: string): void;
  /** Records the reply, as it will come back in the history. */
  record(reply: {
    readonly texts?: readonly string[];
    readonly callIds?: readonly string[];
  }): Promise<void>;
}

/** What a conversation has read, and where it may still write. */
export interface ConversationStatus {
  readonly id: string;
  readonly sources: readonly (Source & {
    readonly allow: readonly string[];
    readonly ask: readonly string[];
    readonly except: readonly string[];
  })[];
  /** Patterns that every source allows. Where two only partly overlap, the overlap is not listed. */
  readonly allowed: readonly string[];
  /** Patterns that need a person's approval. */
  readonly askable: readonly string[];
  /** Patterns taken away from `allowed`. */
  readonly except: readonly string[];
  /** Destinations that a person has granted for the conversation, less those that a later read has closed. */
  readonly grants: readonly string[];
}

/** One conversation's budget. Get it from `guard.conversation(id)`; its state is in the store. */
export interface Conversation {
  readonly id: string;
  /** True inside a tool, where a message in the user's role comes from a model. */
  readonly nested: boolean;

  /**
   * The first phase of a call: says whether the tool may run. Never rejects.
   *
   * @example
   * const admission = await conversation.admit({ tool: "read_file", args });
   * if (admission.status !== "admitted") return admission.message;
   * const result = await readFile(admission.args);
   * const labelled = await admission.label({ result });
   * return labelled.status === "shown" ? result : labelled.message;
   */
  admit<Args>(call: Call<Args>, options?: AdmitOptions): Promise<Admission<Args>>;

  /**
   * Both phases: admits the call, runs the tool and labels what it returns or throws.
   *
   * @example
   * const outcome = await conversation.run({ tool: "send_email", args }, sendEmail);
   * return outcome.status === "shown" ? outcome.result : outcome.message;
   */
  run<Args, T>(
    call: Call<Args>,
    tool: (args: Args) => T,
    options?: AdmitOptions,
  ): Promise<RunResult<Awaited<T>>>;

  /**
   * Both phases of a call that you can fence in, such as a command in a sandbox. It says what the call
   * may see, write and reach, and narrows the budget by all that it may see. Never rejects.
   *
   * @example
   * const fence = await conversation.confine({ tool: "shell", args, folder: project, acts: true });
   */
  confine(call: ConfinedCall): Promise<Confinement | Refused>;

  /**
   * The verdict that a call would get now, with its reasons. It changes and announces nothing.
   *
   * @example
   * const { verdict, reasons } = await conversation.check({ tool: "send_email", args });
   */
  check(call: Call): Promise<Decision>;

  /**
   * The second phase, for a call that was admitted in another process or ran out of our reach.
   * The result of a tool without a manifest gets `[display]`. Never rejects.
   *
   * @example
   * await conversation.labelResult({ tool: "web_search", id, args }, { result });
   */
  labelResult(call: Call, outcome: Outcome): Promise<Labelled>;

  /**
   * Narrows the budget by context that is no tool's result. Call it before the model sees that
   * context. Rejects with `not-displayable` if the model may not.
   *
   * @example
   * await conversation.labelContext({ origins: documents.map(({ path }) => `file:${path}`) });
   */
  labelContext(label: ContextLabel): Promise<void>;

  /**
   * Returns those of the retrieved documents that the model may see, and narrows the budget by them.
   * One whose origin is missing, in doubt or sealed is dropped too. A decision records each drop.
   *
   * @example
   * const context = await conversation.labelDocuments(found, ({ path }) => `file:${path}`);
   */
  labelDocuments<Document>(
    documents: readonly Document[],
    origin: OriginOf<Document>,
  ): Promise<Document[]>;

  /**
   * Records the present budget on storage that a framework writes by itself, such as its memory.
   * Call it before that write, and `labelContext` with the same name before it is read back.
   *
   * @example
   * await conversation.labelStorage(`memory:chats/${user.id}`);
   */
  labelStorage(resource: string): Promise<void>;

  /**
   * Tells `$named` what the user has just written, where `beginTurn` is not used. Pass only the
   * user's own words. Inside a tool it does nothing.
   *
   * @example
   * await conversation.addUserMessage("Send the plan to dana@corp.example");
   */
  addUserMessage(text: string): Promise<void>;

  /**
   * Audits what is about to be sent to the model: a message that we have no record of narrows the
   * budget to `[display]`, and a closing user message feeds `$named`. If it rejects, do not call
   * the model.
   *
   * @example
   * const turn = await conversation.beginTurn([{ role: "user", text }]);
   * const reply = await model(text);
   * await turn.record({ texts: [reply] });
   */
  beginTurn(messages: readonly HistoryMessage[]): Promise<Turn>;

  /**
   * Takes over a chat from before the guard. Its history, up to the next reply, gets this budget and
   * that of what its tools read, in place of `[display]`. A second call, or one after a reset, lets
   * no further history in.
   *
   * @example
   * if (chat.createdAt < launch) await guard.conversation(chat.id).adopt("internal");
   */
  adopt(budget: BudgetInput): Promise<void>;

  /**
   * Gives the conversation `id` this one's budget, records and sealed values, so that a chat can
   * branch. From then on each narrows by itself. Approvals and grants are not copied.
   *
   * @example
   * await guard.conversation(chat.id).fork(branch.id);
   */
  fork(id: string): Promise<void>;

  /**
   * The open approval request for exactly this call.
   *
   * @example
   * const request = await conversation.pendingApproval({ tool, id, args });
   */
  pendingApproval(call: Call): Promise<ApprovalRequest | undefined>;

  /**
   * Fills in the handles whose values may reach the user's screen. Never put the text in the history.
   *
   * @example
   * const { text } = await conversation.expand(reply);
   */
  expand(text: string): Promise<{ text: string; handles: string[] }>;

  /**
   * Whether a reply may link to or load this URL. `handles` are sealed values shown along with it.
   * Never rejects.
   *
   * @example
   * if (!(await conversation.checkLink(image.src))) image.remove();
   */
  checkLink(url: string, options?: { handles?: readonly string[] | undefined }): Promise<boolean>;

  /**
   * A conversation for a sub-agent, which starts from a copy of this budget and narrows only that.
   * The same `name` gives the same one. A manifest with `isolate: true` does this by itself.
   *
   * @example
   * const child = await conversation.isolate();
   * const { handle } = await child.finish(await readInbox(child));
   */
  isolate(name?: string): Promise<Conversation>;

  /**
   * Seals an isolated conversation's answer into its parent, under all that it has read. In shadow
   * mode there is no handle, and the message is the answer itself.
   *
   * @example
   * const { message } = await child.finish(answer);
   */
  finish(answer: string): Promise<{ handle: string | undefined; message: string }>;

  /**
   * What has been read, and what is still allowed. With `stored`, today's policy is left out.
   *
   * @example
   * const { sources, allowed } = await conversation.status();
   */
  status(options?: { stored?: boolean | undefined }): Promise<ConversationStatus>;

  /**
   * Deletes the budget, sealed values, approvals and children. Labels on storage stay. Only do this
   * when the model's history is gone too.
   *
   * @example
   * await guard.conversation(chat.id).reset({ by: user.id });
   */
  reset(options?: ActionOptions): Promise<void>;
}
