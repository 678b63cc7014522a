import type { ApprovalRequest } from "../api/approval-request.ts";
import type { Admission, AdmitOptions, Call, Labelled, Outcome, RunResult } from "../api/call.ts";
import type { Decision } from "../api/decision.ts";
import { bindingOf } from "../approvals/consent.ts";
import { ChainCapsError, isChainCapsError } from "../errors.ts";
import { childId, openChild } from "../isolation/children.ts";
import { resolveManifest } from "../plan/manifest.ts";
import { namingFacts } from "../plan/named.ts";
import { admit, check } from "./admit.ts";
import {
  beginTurn,
  type ContextLabel,
  type HistoryMessage,
  labelContext,
  type Turn,
} from "./history.ts";
import { labelOutcome } from "./label.ts";
import { bareRunning, labelLate } from "./late-label.ts";
import type { Scene } from "./scene.ts";
import { checkLink, expandForScreen } from "./screen.ts";
import { type ConversationStatus, deleteConversation, statusOf } from "./status.ts";

import { labelStorage } from "./storage-writes.ts";

const NO_OPTIONS: AdmitOptions = {};

/** One conversation's budget. Get it from `guard.conversation(id)`; its state is in the store. */
export class Conversation {
  readonly id: string;
  /** True inside a tool, where a message in the user's role comes from a model. */
  readonly nested: boolean;
  readonly #scene: () => Scene;
  #parent: Conversation | undefined;

  /** @internal */
  constructor(id: string, nested: boolean, scene: () => Scene) {
    this.id = id;
    this.nested = nested;
    this.#scene = scene;
  }

  /** In shadow mode nothing that the guard fails to record may stop the agent. */
  async #record(step: (scene: Scene) => Promise<void>): Promise<void> {
    const scene = this.#scene();
    try {
      await step(scene);
    } catch (error) {
      const isMisuse = isChainCapsError(error) && error.code.startsWith("invalid-");
      if (!scene.runtime.shadow || isMisuse) throw error;
    }
  }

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
  admit<Args>(call: Call<Args>, options: AdmitOptions = NO_OPTIONS): Promise<Admission<Args>> {
    return admit(this.#scene(), call, options);
  }

  /**
   * Both phases: admits the call, runs the tool and labels what it returns or throws.
   *
   * @example
   * const outcome = await conversation.run({ tool: "send_email", args }, sendEmail);
   * return outcome.status === "shown" ? outcome.result : outcome.message;
   */
  async run<Args, T>(
    call: Call<Args>,
    tool: (args: Args) => T,
    options?: AdmitOptions,
  ): Promise<RunResult<Awaited<T>>> {
    const admission = await this.admit(call, options);
    if (admission.status !== "admitted") return admission;
    const { decision } = admission;
    let result: Awaited<T>;
    try {
      result = await admission.enter(() => tool(admission.args));
    } catch (error) {
      const labelled = await admission.label({ error });
      if (labelled.status === "shown") throw error;
      return { ...labelled, decision };
    }
    const labelled = await admission.label({ result });
    return labelled.status === "shown"
      ? { status: "shown", result, decision }
      : { ...labelled, decision };
  }

  /**
   * The verdict that a call would get now, with its reasons. It changes and announces nothing.
   *
   * @example
   * const { verdict, reasons } = await conversation.check({ tool: "send_email", args });
   */
  check(call: Call): Promise<Decision> {
    return check(this.#scene(), call);
  }

  /**
   * The second phase, for a call that was admitted in another process or ran out of our reach.
   * The result of a tool without a manifest gets `[display]`. Never rejects.
   *
   * @example
   * await conversation.labelResult({ tool: "web_search", id, args }, { result });
   */
  labelResult(call: Call, outcome: Outcome): Promise<Labelled> {
    return labelLate(this.#scene(), call, outcome);
  }

  /**
   * Narrows the budget by context that is no tool's result. Call it before the model sees that
   * context. Rejects with `not-displayable` if the model may not.
   *
   * @example
   * await conversation.labelContext({ origins: documents.map(({ path }) => `file:${path}`) });
   */
  labelContext(label: ContextLabel): Promise<void> {
    return this.#record((scene) => labelContext(scene, label));
  }

  /**
   * Records the present budget on storage that a framework writes by itself, such as its memory.
   * Call it before that write, and `labelContext` with the same name before it is read back.
   *
   * @example
   * await conversation.labelStorage(`memory:chats/${user.id}`);
   */
  labelStorage(resource: string): Promise<void> {
    return this.#record((scene) => labelStorage(scene, resource));
  }

  /**
   * Tells `$named` what the user has just written, where `beginTurn` is not used. Pass only the
   * user's own words. Inside a tool it does nothing.
   *
   * @example
   * await conversation.addUserMessage("Send the plan to dana@corp.example");
   */
  addUserMessage(text: string): Promise<void> {
    return this.#record(async ({ session }) => {
      const facts = this.nested ? [] : namingFacts(text, session.rules);
      if (facts.length > 0 && !(await session.sync()).hasParent) await session.add([], facts);
    });
  }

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
  beginTurn(messages: readonly HistoryMessage[]): Promise<Turn> {
    return beginTurn(this.#scene(), messages, this.nested);
  }

  /**
   * The open approval request for exactly this call.
   *
   * @example
   * const request = await conversation.pendingApproval({ tool, id, args });
   */
  async pendingApproval(call: Call): Promise<ApprovalRequest | undefined> {
    const binding = bindingOf(this.id, call);
    const filed = await this.#scene().runtime.approvals.find({ conversation: this.id, binding });
    return filed && filed.expires >= Date.now() ? filed.request : undefined;
  }

  /**
   * Fills in the handles whose values may reach the user's screen. Never put the text in the history.
   *
   * @example
   * const { text } = await conversation.expand(reply);
   */
  expand(text: string): Promise<{ text: string; handles: string[] }> {
    return expandForScreen(this.#scene(), text);
  }

  /**
   * Whether a reply may link to or load this URL. `handles` are sealed values shown along with it.
   * Never rejects.
   *
   * @example
   * if (!(await conversation.checkLink(image.src))) image.remove();
   */
  checkLink(
    url: string,
    { handles = [] }: { handles?: readonly string[] | undefined } = {},
  ): Promise<boolean> {
    return checkLink(this.#scene(), url, handles);
  }

  /**
   * A conversation for a sub-agent, which starts from a copy of this budget and narrows only that.
   * The same `name` gives the same one. A manifest with `isolate: true` does this by itself.
   *
   * @example
   * const child = await conversation.isolate();
   * const { handle } = await child.finish(await readInbox(child));
   */
  async isolate(name?: string): Promise<Conversation> {
    const scene = this.#scene();
    const child = scene.nest(childId(this.id, name));
    await openChild(scene, child.id, (await scene.session.sync()).context.restrictions);
    child.#parent = this;
    return child;
  }

  /**
   * Seals an isolated conversation's answer into its parent, under all that it has read. In shadow
   * mode there is no handle, and the message is the answer itself.
   *
   * @example
   * const { message } = await child.finish(answer);
   */
  async finish(answer: string): Promise<{ handle: string | undefined; message: string }> {
    if (!this.#parent)
      throw new ChainCapsError("invalid-input", "Only what isolate() returned can finish.");
    const scene = this.#parent.#scene();
    const call = { tool: "(isolated)", args: {}, manifest: { isolate: true } };
    const resolved = resolveManifest(call, scene.session.rules);
    const running = { ...bareRunning(call, await scene.session.sync()), resolved, child: this.id };
    const labelled = await labelOutcome(scene, running, { result: answer });
    return labelled.status === "shown"
      ? { handle: undefined, message: answer }
      : { handle: labelled.handle, message: labelled.message };
  }

  /**
   * What has been read, and what is still allowed. With `stored`, today's policy is left out.
   *
   * @example
   * const { sources, allowed } = await conversation.status();
   */
  status({ stored = false }: { stored?: boolean | undefined } = {}): Promise<ConversationStatus> {
    return statusOf(this.#scene(), stored);
  }

  /**
   * Deletes the budget, sealed values, approvals and children. Labels on storage stay. Only do this
   * when the model's history is gone too.
   *
   * @example
   * await guard.conversation(chat.id).reset();
   */
  reset(): Promise<void> {
    const { runtime, session } = this.#scene();
    session.issued.clear();
    return deleteConversation(runtime, this.id);
  }
}
