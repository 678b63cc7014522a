import { handlePattern, type Conversation } from "@chaincaps/core";
import { anywhere, type Candidate } from "./candidate.ts";
import { remoteTarget } from "./targets.ts";

/** The part of a conversation that a reply is checked against. */
export type ReplyConversation = Pick<Conversation, "checkLink" | "expand">;

const mostDefinitions = 64;

/** Puts links to the conversation, each with the sealed values that it depends on. */
export class Judge {
  readonly #conversation: ReplyConversation;
  /** Where sealed values were filled in, in order, from the first that a link can still touch. */
  readonly #filled: { start: number; end: number; handles: readonly string[] }[] = [];
  #next = 0;
  readonly #shown = new Set<string>();
  readonly #definitions = new Set<string>();
  #open = false;
  readonly #refused = new Set<string>();

  constructor(conversation: ReplyConversation) {
    this.#conversation = conversation;
  }

  /** Whether a candidate could send anything to another party. */
  matters({ targets }: Candidate): boolean {
    return targets.some(
      (link) => link === anywhere || remoteTarget(link) !== undefined || handlePattern().test(link),
    );
  }

  /** `behind` is how much of the text before `offset` can be part of the link. */
  async allows(candidate: Candidate, offset: number, behind: number): Promise<boolean> {
    const { targets, length, reach } = candidate;
    const handles = reach ? [...this.#shown] : this.#handlesIn(offset - behind, offset + length);
    try {
      for (const link of new Set(targets)) if (!(await this.#check(link, handles))) return false;
    } catch {
      return false;
    }
    if (reach === "definition") {
      for (const link of targets) if (remoteTarget(link)) this.#definitions.add(link);
    }
    if (reach === "open" || this.#definitions.size > mostDefinitions) this.#open = true;
    return true;
  }

  /**
   * The value behind a handle, to stand at `offset`. The handle stays as it is where markup already
   * written could carry the value off: an open script, or definitions that it could choose among.
   */
  async fill(handle: string, offset: number, inBrackets: boolean): Promise<string> {
    try {
      const { text, handles } = await this.#conversation.expand(handle);
      const selects = inBrackets || /[[\]]/.test(text);
      const exposed = this.#open ? [anywhere] : selects ? this.#definitions : [];
      for (const link of exposed) if (!(await this.#check(link, handles))) return handle;
      this.#filled.push({ start: offset, end: offset + text.length, handles });
      for (const used of handles) this.#shown.add(used);
      return text;
    } catch {
      return handle;
    }
  }

  #handlesIn(start: number, end: number): string[] {
    while ((this.#filled[this.#next]?.end ?? Infinity) < start) this.#next++;
    const handles = new Set<string>();
    for (let at = this.#next; (this.#filled[at]?.start ?? Infinity) <= end; at++) {
      for (const handle of this.#filled[at]?.handles ?? []) handles.add(handle);
    }
    return [...handles];
  }

  async #check(link: string, around: readonly string[]): Promise<boolean> {
    const held = link.match(new RegExp(handlePattern(), "g")) ?? [];
    const filled = held.length > 0 ? await this.#conversation.expand(link) : undefined;
    const url = link === anywhere ? link : remoteTarget(filled?.text ?? link);
    if (url === undefined) return true;
    const handles = [...new Set([...around, ...(filled?.handles ?? [])])];
    // A budget never widens, so one refusal is enough, and the log gets one record of it.
    const key = JSON.stringify([url, handles]);
    if (this.#refused.has(key)) return false;
    if (await this.#conversation.checkLink(url, { handles })) return true;
    this.#refused.add(key);
    return false;
  }
}
