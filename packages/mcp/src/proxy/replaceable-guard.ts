import type { Conversation, ConversationOptions, Definitions, Guard } from "@chaincaps/core";
import { Recent } from "../relay/recent.ts";

/** Stands for whichever object `target` gives at each use, but for the members in `own`. */
function following<T extends object>(target: () => T, own: Partial<T> = {}): T {
  type Members = Record<string, (...given: unknown[]) => unknown>;
  const now = target as () => Members;
  // Plain members, as a Proxy's trap and a bound method for each use cost more than a small call.
  const members: PropertyDescriptorMap = {};
  for (const key of membersOf(target())) {
    members[key] =
      typeof now()[key] === "function"
        ? { value: (...given: unknown[]) => now()[key]?.(...given) }
        : { get: () => now()[key] };
  }
  return Object.defineProperties({} as T, { ...members, ...Object.getOwnPropertyDescriptors(own) });
}

function membersOf(object: object | null): string[] {
  if (object === null || object === Object.prototype) return [];
  const inherited = membersOf(Object.getPrototypeOf(object) as object | null);
  return [...Object.getOwnPropertyNames(object), ...inherited];
}

/**
 * Lets another guard on the same store take over. Budgets, labels, holds and approvals are in that
 * store. What a guard keeps in memory, the tools that it must refuse, is handed over here.
 */
export class ReplaceableGuard {
  /** It and its conversations always act for the latest guard. An admitted call stays with its own. */
  readonly guard: Guard;
  readonly #server: { readonly name: string | undefined; readonly identity: string };
  readonly #schemas = new Recent<string, Parameters<Guard["reviewSchema"]>>(10_000);
  #current: Guard;
  #queue: Promise<unknown> = Promise.resolve();

  constructor(first: Guard, server: { name: string | undefined; identity: string }) {
    this.#current = first;
    this.#server = server;
    const review: Definitions["review"] = (...given) =>
      this.#inTurn(() => this.#current.definitions.review(...given));
    this.guard = following(() => this.#current, {
      conversation: (id, options) => this.#conversation(id, options),
      definitions: following(() => this.#current.definitions, { review }),
      reviewSchema: (...given) => {
        this.#schemas.set(JSON.stringify(given), given);
        return this.#current.reviewSchema(...given);
      },
    });
  }

  /** Gives the tools that do not fit their new manifests. If it rejects, the old guard stays. */
  replace(next: Guard): Promise<{ tool: string; problem: string }[]> {
    return this.#inTurn(async () => {
      if (next.store !== this.#current.store)
        throw new TypeError("A guard can only be replaced by one with the same store.");
      const { name, identity } = this.#server;
      await next.definitions.review(name, [], { identity });
      const misfits = [...this.#schemas.values()].flatMap(([known, schema]) => {
        const { problem } = next.reviewSchema(known, schema);
        return problem ? [{ tool: known.tool, problem }] : [];
      });
      this.#current = next;
      return misfits;
    });
  }

  #conversation(id: string, options: ConversationOptions | undefined): Conversation {
    const open = () => ({ by: this.#current, as: this.#current.conversation(id, options) });
    let opened = open();
    return following(() => (opened.by === this.#current ? opened : (opened = open())).as);
  }

  /** A tool that one guard holds during the handover would be unknown to the other. */
  #inTurn<T>(work: () => Promise<T>): Promise<T> {
    const done = this.#queue.then(work);
    this.#queue = done.catch(() => undefined);
    return done;
  }
}
