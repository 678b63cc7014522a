import type { AdmitOptions, Call, Refused, Substitute } from "../api/call.ts";
import type { Admission, Conversation } from "../api/conversation.ts";
import type { HistoryMessage } from "../api/conversation.ts";
import type { Hints } from "../api/hints.ts";
import { isChainCapsError } from "../errors.ts";
import type { Renderer } from "../names/renderer.ts";
import type { Guard } from "../shell/guard.ts";
import { ANY_ARGUMENTS } from "../template/hole.ts";
import { type ClientResult, ClientResults } from "./client-results.ts";
import { refuseHandles } from "./delivery.ts";
import { hintsFor } from "./hints.ts";
import {
  type Answered,
  conversationOf,
  type RunOptions,
  type Unnamed,
  valueFor,
} from "./options.ts";
import { Reply } from "./reply.ts";
import { knownAs, type ToolInfo } from "./unguarded.ts";

/** One message, or part of one, in no framework's format. */
export type Message = HistoryMessage | ClientResult;

export interface Settings extends Pick<
  RunOptions<never>,
  "guard" | "approvals" | "reply" | "providerTools" | "hints"
> {
  /** Asked only when there is an answer to pass on. */
  readonly approver?: (() => string | undefined) | undefined;
}

/** What may go to the model, and the books for its reply. */
export interface Prepared<Tool> {
  /** The clients' results that the model gets a substitute for. */
  readonly replace: ReadonlyMap<Message, Substitute>;
  readonly offer: Tool[];
  readonly reply: Reply;
}

/** One run of an agent in its conversation: all that integrations do alike. */
export class Run {
  readonly guard: Guard;
  readonly conversation: Conversation;
  /** Whether a call that needs consent waits for it. */
  readonly pauses: boolean;
  readonly checksReply: boolean;
  readonly renderer: Renderer | undefined;
  /** What to add to each request, if anything. */
  readonly hints: Hints | undefined;
  readonly #settings: Settings;
  readonly #enforces: boolean;
  readonly #clientResults: ClientResults;
  readonly #providerArgs = new Map<string, unknown>();
  readonly #fetched = new Set<string>();
  #words: HistoryMessage[] = [];

  constructor(conversation: Conversation, settings: Settings) {
    this.guard = settings.guard;
    this.conversation = conversation;
    this.hints = hintsFor(settings);
    this.#settings = settings;
    this.#enforces = settings.guard.mode !== "shadow";
    this.#clientResults = new ClientResults(conversation);
    this.pauses = settings.approvals === "pause" && this.#enforces;
    const reply = settings.reply ?? true;
    this.checksReply = Boolean(reply);
    this.renderer = typeof reply === "object" ? reply.renderer : undefined;
  }

  /**
   * Takes messages as the application gave them, before any hook or memory has added to them. Only
   * the last one can name destinations, and only if the user wrote it.
   */
  hear(given: readonly Message[]): void {
    const last = given.findLast(({ role }) => role !== "system");
    if (last?.role === "user") this.#words = [last];
  }

  /** Labels the clients' results among the messages, and says which the model may not see. */
  async labelClientResults(messages: readonly Message[]): Promise<Map<Message, Substitute>> {
    const replace = new Map<Message, Substitute>();
    for (const message of messages) {
      const substitute = message.role === "client" && (await this.#clientResults.label(message));
      if (substitute) replace.set(message, substitute);
    }
    return replace;
  }

  /** Labels and audits all that a model is about to get. If it rejects, do not call the model. */
  async beforeModel<Tool extends ToolInfo>(
    messages: readonly Message[],
    tools: readonly Tool[] = [],
  ): Promise<Prepared<Tool>> {
    const { conversation } = this;
    const replace = await this.labelClientResults(messages);
    const history = messages.flatMap((message): HistoryMessage[] => {
      if (message.role !== "client") return message.role === "user" ? [] : [message];
      return replace.has(message) ? [] : [{ role: "tool", callId: message.callId }];
    });
    const turn = await conversation.beginTurn([...history, ...this.#words]);
    this.#words = [];
    const offer: Tool[] = [];
    for (const tool of tools)
      if (!tool.atProvider || (await this.#mayOffer(tool))) offer.push(tool);
    const offered = offer.filter(({ atProvider }) => atProvider).map(knownAs);
    const meantBy = (reported: string) => this.#meantBy(reported, tools);
    const providerArgs = this.#providerArgs;
    return {
      replace,
      offer,
      reply: new Reply({ conversation, turn, offered, meantBy, providerArgs }),
    };
  }

  /** A result answers to the tool that was offered, and also to any manifest of its reported name. */
  #meantBy(tool: string, tools: readonly ToolInfo[]): Omit<Call, "args">[] {
    const meant = tools.filter(
      ({ name, reportedAs }) => name !== tool && reportedAs?.includes(tool),
    );
    const counts = meant.length === 0 || this.guard.hasManifest(tool);
    return [...meant.map(knownAs), ...(counts ? [{ tool }] : [])];
  }

  /** Its calls cannot be stopped, so a provider's tool is on offer only while any call is allowed. */
  async #mayOffer(tool: ToolInfo): Promise<boolean> {
    if (this.#enforces && !this.#settings.providerTools) return false;
    return this.wouldRun({ ...knownAs(tool), args: ANY_ARGUMENTS });
  }

  /** A file's URL in a result is fetched by the framework or the provider, which is a write to it. */
  async mayFetch(url: string): Promise<boolean> {
    // Fetching it again tells its host nothing new.
    if (!this.#fetched.has(url) && (await this.conversation.checkLink(url))) this.#fetched.add(url);
    return this.#fetched.has(url);
  }

  /** Whether the call would run now, with nobody asked. */
  async wouldRun(call: Call): Promise<boolean> {
    return !this.#enforces || (await this.conversation.check(call)).verdict === "allow";
  }

  /** Whether only a person's consent stands between the call and its running. */
  async needsConsent(call: Call): Promise<boolean> {
    return (await this.conversation.check(call)).verdict === "ask";
  }

  /** `canPause` says whether the framework could pause at this point. */
  admit(
    call: Call,
    {
      canPause = false,
      refuse,
      admittedAs,
    }: { canPause?: boolean } & Pick<AdmitOptions, "refuse" | "admittedAs"> = {},
  ): Promise<Admission> {
    return this.conversation.admit(call, { refuse, admittedAs, pause: this.pauses && canPause });
  }

  /** Judges a call that is about to go out to the client. Its result is labelled when it comes back. */
  async admitForClient(call: Call, refuse?: AdmitOptions["refuse"]): Promise<Refused | undefined> {
    const admission = await this.admit(call, { refuse: refuse ?? refuseHandles(call) });
    if (admission.status !== "admitted") return admission as Refused;
    await admission.release();
    return undefined;
  }

  /** Notes that the framework answers a call itself, from nothing but the call. */
  answeredWithoutData(callId: string | undefined): Promise<void> {
    return this.conversation.labelContext({ origins: [], callId });
  }

  /**
   * Hands a person's answer to the guard, and says whether it settled a request of this conversation,
   * or of the isolated child `within`. Either way, the call's next admission says what holds.
   */
  async answer({ request, answer }: Answered, within = this.conversation.id): Promise<boolean> {
    const { id } = this.conversation;
    if (within !== id && !within.startsWith(`${id}/`)) return false;
    const approver = answer.approver ?? this.#settings.approver?.();
    try {
      await this.guard.approvals.answer(
        request.id,
        { ...answer, approver },
        { conversation: within },
      );
      return true;
    } catch (error) {
      if (isChainCapsError(error) && error.code === "approval-invalid") return false;
      throw error;
    }
  }
}

/** Opens a run in the conversation that it belongs to. */
export function openRun<Context>(
  options: RunOptions<Context>,
  context: Context,
  unnamed: Unnamed = {},
): Run {
  const approver = () => valueFor(options.approver, context);
  return new Run(conversationOf(options, context, unnamed), { ...options, approver });
}
