import type { Call } from "../api/call.ts";
import type { Context } from "../budget/context.ts";
import { boundedMemo } from "../text/values.ts";

/** Calls that the model has emitted, with the budget of what it had seen by then. */
export class Issued {
  readonly #byId = new Map<string | undefined, { tool: string; context: Context }[]>();

  add(id: string, tool: string, context: Context): void {
    boundedMemo(this.#byId, 1000, id, () => []).push({ tool, context });
  }

  clear(): void {
    this.#byId.clear();
  }

  /** The budget that the model had when it emitted this call, if we saw it do so. */
  peek({ id, tool }: Call): Context | undefined {
    const entries = this.#byId.get(id) ?? [];
    const context = entries.find((entry) => entry.tool === tool)?.context;
    if (context === undefined || entries.every((entry) => entry.context === context))
      return context;
    // Two turns used one id, so we cannot tell whose call this is.
    this.#byId.delete(id);
    return undefined;
  }

  /** The same, once: a call that is made again is judged by the present budget. */
  take(call: Call): Context | undefined {
    const context = this.peek(call);
    const entries = this.#byId.get(call.id);
    if (context === undefined || entries === undefined) return undefined;
    entries.splice(
      entries.findIndex((entry) => entry.tool === call.tool),
      1,
    );
    if (entries.length === 0) this.#byId.delete(call.id);
    return context;
  }
}
