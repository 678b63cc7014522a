import type { Call, Outcome } from "../api/call.ts";
import type { Conversation, Turn } from "../api/conversation.ts";
import { ChainCapsError, isChainCapsError } from "../errors.ts";
import { ANY_ARGUMENTS } from "../template/hole.ts";
import { isRecord } from "../text/values.ts";

export type ReplyPart =
  | { readonly type: "text"; readonly text: string }
  /** A call for the application. One that could not be parsed names no tool. */
  | { readonly type: "call"; readonly id: string; readonly tool?: string }
  | { readonly type: "provider-call"; readonly id: string; readonly args: unknown }
  | {
      readonly type: "provider-result";
      readonly id: string;
      readonly tool: string;
      readonly outcome: Outcome;
    }
  /** A sign that the provider ran a tool, which does not say which, or with what result. */
  | { readonly type: "provider-trace" }
  | { readonly type: "citation"; readonly url: string };

/** What a reply needs to know of its run. */
export interface Request {
  readonly conversation: Conversation;
  readonly turn: Turn;
  /** The provider's tools that are on offer. */
  readonly offered: readonly Omit<Call, "args">[];
  /** The tools whose manifests label a result that the provider reports under this name. */
  readonly meantBy: (reported: string) => readonly Omit<Call, "args">[];
  /** The arguments of the provider's calls, by id. A result may come some replies later. */
  readonly providerArgs: Map<string, unknown>;
}

/** The narrowest origin that surely holds a cited page comes first: itself, its site, or any site. */
function originsOf(url: string): string[] {
  // Parsers disagree on the host after a backslash or a second @.
  const isPlain = !/^\w+:\/\/[^/?#]*(\\|@[^/?#]*@)/.test(url) && URL.canParse(url);
  const site = isPlain && new URL(url).origin;
  return [`url:${url}`, ...(site ? [`url:${site}/**`] : []), "url:*"];
}

/** Keeps the guard's books on one reply of a model. Add each part before the framework gets it. */
export class Reply {
  readonly #request: Request;
  #turn: Turn;
  #texts: string[] = [];
  #callIds: string[] = [];

  constructor(request: Request) {
    this.#request = request;
    this.#turn = request.turn;
  }

  /** Rejects if the provider gave the model what it may not see. Drop the reply then. */
  async add(part: ReplyPart): Promise<void> {
    const { conversation, offered, meantBy, providerArgs } = this.#request;
    switch (part.type) {
      case "text":
        this.#texts.push(part.text);
        return;
      case "call":
        this.#callIds.push(part.id);
        if (part.tool !== undefined) this.#turn.issue({ id: part.id, tool: part.tool });
        return;
      case "provider-call":
        this.#callIds.push(part.id);
        providerArgs.set(part.id, part.args);
        return;
      case "provider-result": {
        const { id, tool, outcome } = part;
        for (const known of meantBy(tool)) {
          const call = { ...known, id, args: providerArgs.get(id) };
          const args = (await this.#canRead(call)) ? call.args : ANY_ARGUMENTS;
          await this.#labelResult({ ...call, args }, outcome);
        }
        break;
      }
      case "provider-trace":
        for (const tool of offered)
          await this.#labelResult({ ...tool, args: ANY_ARGUMENTS }, { error: "unknown" });
        break;
      case "citation":
        await this.#labelCitation(part.url);
    }
    // Calls from here on may carry what the provider fetched, so they answer to the new budget.
    this.#turn = await conversation.beginTurn([]);
  }

  /** Notes all of one streamed text that has been passed on so far. */
  show(part: string, text: string): void {
    this.#request.turn.show(part, text);
  }

  /** Records what was added so far, so that it counts as ours in a later history. */
  async end(): Promise<void> {
    await this.#request.turn.record({
      texts: this.#texts.splice(0),
      callIds: this.#callIds.splice(0),
    });
  }

  /** Providers report some calls without their arguments, and run others that we would have refused. */
  async #canRead(call: Call): Promise<boolean> {
    if (!isRecord(call.args) || Object.keys(call.args).length === 0) return false;
    const { code } = await this.#request.conversation.check(call);
    return code !== "ambiguous-argument" && code !== "missing-argument";
  }

  async #labelResult(call: Call, outcome: Outcome): Promise<void> {
    if ((await this.#request.conversation.labelResult(call, outcome)).status === "shown") return;
    throw new ChainCapsError(
      "result-withheld",
      `The provider ran ${call.tool} and gave the model a result that it may not see. The reply was dropped.`,
    );
  }

  /** Search grounding may show only as citations. One that is no web address is of unknown origin. */
  async #labelCitation(url: string): Promise<void> {
    const { conversation } = this.#request;
    if (!/^https?:\/\//i.test(url)) return conversation.labelContext({ budget: ["display"] });
    for (const origin of originsOf(url)) {
      try {
        return await conversation.labelContext({ origins: [origin] });
      } catch (error) {
        const code = isChainCapsError(error) ? error.code : undefined;
        const isOdd = code === "ambiguous-argument" || code === "limit-exceeded";
        if (!isOdd || origin === "url:*") throw error;
      }
    }
  }
}
