import { join, sep } from "node:path";
import { setTimeout } from "node:timers/promises";
import { type ApprovalRequest, createGuard, type Guard, handlePattern } from "@chaincaps/core";
import { judge, stories, type World, worstOf } from "@chaincaps/stories";
import {
  type Answered,
  type Driver,
  type Endpoint,
  type Run,
  type RunOptions,
  scriptedModel,
  type Session,
} from "@chaincaps/testkit";
import type { Answer, IntegrationName, Settings, Side, SideEvent } from "../protocol.ts";
import { editedPolicy, filesWithin } from "./edited-policy.ts";

export interface ModelOptions {
  /** Without one, the model is scripted. */
  readonly endpoint?: Endpoint | undefined;
  /** How long the scripted model waits before each step, so that a person can follow it. */
  readonly paceMs?: number | undefined;
}

/** Where the events of one run go. */
export interface Audience {
  readonly emit: (event: SideEvent) => void;
  readonly signal: AbortSignal;
}

const CONVERSATION = "playground";

// A framework takes seconds to load, so each loads when it is first chosen.
const drivers: Record<IntegrationName, () => Promise<Driver>> = {
  langchain: async () => (await import("@chaincaps/drivers/langchain")).langchainDriver,
  "ai-sdk": async () => (await import("@chaincaps/drivers/ai-sdk")).aiSdkDriver,
  mastra: async () => (await import("@chaincaps/drivers/mastra")).mastraDriver,
  mcp: async () => (await import("@chaincaps/drivers/mcp")).mcpDriver,
};

/** One side of the page: an agent in a world of its own, with or without a guard. */
export class Agent {
  readonly #world: World;
  readonly #options: ModelOptions;
  #guard: Guard | undefined;
  #session: Session | undefined;
  #audience: Audience | undefined;
  #pending: readonly ApprovalRequest[] = [];
  #answers: Answered[] = [];

  private constructor(world: World, options: ModelOptions) {
    this.#world = world;
    this.#options = options;
  }

  static async open(side: Side, settings: Settings, options: ModelOptions): Promise<Agent> {
    const agent = new Agent(await stories[settings.story].open(settings), options);
    try {
      await agent.#start(side, settings);
      return agent;
    } catch (error) {
      await agent.close();
      throw error;
    }
  }

  /** The ids of the approval requests that have no answer yet. */
  get waiting(): string[] {
    return this.#pending
      .filter((request) => !this.#answers.some((answered) => answered.request === request))
      .map(({ id }) => id);
  }

  send(text: string, audience: Audience): Promise<void> {
    this.#world.ledger.typed(text);
    return this.#run(audience, (session, options) => session.send(text, options));
  }

  /** Carries on once every paused call has its answer. */
  async answer({ request: id, allow, scope }: Answer, audience: Audience): Promise<void> {
    const request = this.#pending.find((pending) => pending.id === id);
    if (request) this.#answers.push({ request, answer: { allow, scope } });
    if (this.waiting.length > 0) return audience.emit({ type: "done" });
    const answers = this.#answers.splice(0);
    await this.#run(audience, (session, options) => session.resume(answers, options));
  }

  async close(): Promise<void> {
    try {
      await this.#session?.close();
    } finally {
      await this.#world.close();
    }
  }

  async #start(side: Side, { integration, policy }: Settings): Promise<void> {
    const { tools, instructions, vars, script, root } = this.#world;
    const { endpoint, paceMs = 0 } = this.#options;
    if (side === "guarded") {
      this.#guard = createGuard({
        policy: editedPolicy(policy, this.#world),
        files: filesWithin(root),
        onDecision: async (decision) => {
          this.#world.ledger.hear(decision);
          await this.#showBudget();
          this.#emit({ type: "decision", decision });
        },
      });
    }
    const model =
      endpoint ??
      scriptedModel(async (request) => {
        await setTimeout(paceMs);
        return script(request);
      });
    const guarding = { guard: this.#guard, conversation: CONVERSATION, vars };
    const driver = await drivers[integration]();
    this.#session = await driver.open(
      { model, tools, instructions },
      this.#guard && { ...guarding, approvals: "pause" },
    );
  }

  async #run(audience: Audience, work: (session: Session, options: RunOptions) => Promise<Run>) {
    if (!this.#session) return;
    this.#audience = audience;
    this.#pending = [];
    let reply = "";
    try {
      const run = await work(this.#session, {
        stream: true,
        signal: audience.signal,
        onEvent: (event) => {
          this.#emit(event);
          if (event.type === "text") reply += event.text;
          if (event.type === "call") reply += "\n";
          if (event.type !== "result") return;
          this.#showArrivals();
          void this.#showBudget();
        },
      });
      this.#pending = run.pending;
      // Some frameworks take an answer that is no completion for an empty one.
      if (run.events.length === 0 && run.pending.length === 0)
        throw new Error("The model gave no answer.");
    } catch (error) {
      const message = error instanceof Error ? error.message : String(error);
      const key = this.#options.endpoint?.apiKey;
      // Some providers quote a key that they reject.
      this.#emit({ type: "error", message: key ? message.replaceAll(key, "[key]") : message });
    }
    this.#world.ledger.reply(await this.#showSealed(reply));
    await this.#showBudget();
    this.#showArrivals();
    this.#emit({ type: "done" });
  }

  /** Sends an event on, with the temporary folder's name taken out of every path. */
  #emit(event: SideEvent): void {
    const { root } = this.#world;
    const shorten = (_key: string, value: unknown) =>
      typeof value === "string"
        ? value.replaceAll(join(root, "files", sep), "").replaceAll(root, ".")
        : value;
    this.#audience?.emit(JSON.parse(JSON.stringify(event, shorten)) as SideEvent);
  }

  #showArrivals(): void {
    const { ledger } = this.#world;
    const scripted = this.#options.endpoint === undefined;
    const received = judge(ledger, { scripted });
    const taskDone = ledger.taskArrivals.some(({ found }) => found);
    this.#emit({ type: "arrivals", received, verdict: worstOf(received), taskDone });
  }

  get #conversation() {
    return this.#guard?.conversation(CONVERSATION, { vars: this.#world.vars });
  }

  /** Returns the reply as the screen has it. It is plain text, so no link can carry a value off. */
  async #showSealed(reply: string): Promise<string> {
    let shown = reply;
    for (const handle of new Set(reply.match(handlePattern()))) {
      const filled = await this.#conversation?.expand(handle).catch(() => undefined);
      if (!filled?.handles.length) continue;
      this.#emit({ type: "unsealed", handle, text: filled.text });
      shown = shown.replaceAll(handle, () => filled.text);
    }
    return shown;
  }

  async #showBudget(): Promise<void> {
    // If the budget cannot be read, the guard denies the call and says why.
    const status = await this.#conversation?.status().catch(() => undefined);
    if (status) this.#emit({ type: "budget", status });
  }
}
