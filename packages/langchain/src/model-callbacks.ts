import { amend } from "@chaincaps/core/kit";
import {
  CallbackManager,
  type CallbackManagerForLLMRun,
  type Callbacks,
} from "@langchain/core/callbacks/manager";
import { AIMessage } from "@langchain/core/messages";
import type { ChatGeneration } from "@langchain/core/outputs";
import { ensureConfig, type RunnableConfig } from "@langchain/core/runnables";
import { textOf } from "./history.ts";
import { isChatModel } from "./internals.ts";
import type { NewFilter } from "./reply-text.ts";
import { filterEvents, filterTokens } from "./token-stream.ts";

/** What stands between a model and those who listen to it. */
export interface ReplyCheck {
  /** Undefined if links are not checked. */
  readonly newFilter: NewFilter | undefined;
  /** Send no token before {@link ReplyCheck.finish}, as the reply itself may narrow the budget. */
  readonly buffered: boolean;
  /** Hears what listeners have been sent of the text so far. */
  show(part: string, text: string): void;
  finish(reply: AIMessage): Promise<void>;
}

/** The run's two ways to stream, each of which first tells `show` of the text that it has carried. */
function noting(run: CallbackManagerForLLMRun, check: ReplyCheck) {
  const token = run.handleLLMNewToken.bind(run);
  // Older versions stream tokens alone, and neither have nor call this method.
  const event = (run as Partial<typeof run>).handleChatModelStreamEvent?.bind(run);
  const shown = { tokens: "", events: "" };
  const note = (way: keyof typeof shown, text: string) => {
    if (text) check.show(`${run.runId} ${way}`, (shown[way] += text));
  };
  const sendToken: typeof token = (...args) => {
    const chunk = args[5]?.chunk;
    note("tokens", chunk && "message" in chunk ? textOf(chunk.message) : args[0]);
    return token(...args);
  };
  const sendEvent: NonNullable<typeof event> = async (sent) => {
    const block =
      "delta" in sent ? sent.delta : sent.event === "content-block-start" && sent.content;
    if (block && "text" in block && typeof block.text === "string") note("events", block.text);
    await event?.(sent);
  };
  return [sendToken, sendEvent] as const;
}

function checkRun(run: CallbackManagerForLLMRun, check: ReplyCheck): void {
  const { newFilter } = check;
  const [sendToken, sendEvent] = noting(run, check);
  const asItIs = { end: () => Promise.resolve() };
  const tokens = newFilter ? filterTokens(newFilter, sendToken) : { ...asItIs, push: sendToken };
  const events = newFilter ? filterEvents(newFilter, sendEvent) : { ...asItIs, push: sendEvent };
  const end = run.handleLLMEnd.bind(run);
  const held: (() => Promise<void>)[] = [];
  // Some models do not wait for one token's callback before they send the next.
  let queue = Promise.resolve();
  const enqueue = (send: () => Promise<void>) => (queue = queue.then(send));
  const forward = async (send: () => Promise<void>) => {
    if (check.buffered) held.push(send);
    else await enqueue(send);
  };

  run.handleLLMNewToken = (...args) => forward(() => tokens.push(...args));
  run.handleChatModelStreamEvent = (event) => forward(() => events.push(event));
  run.handleLLMEnd = async (output, ...rest) => {
    await queue;
    for (const generation of output.generations.flat()) {
      const { message } = generation as Partial<ChatGeneration>;
      if (!AIMessage.isInstance(message)) continue;
      await check.finish(message);
      generation.text = textOf(message);
    }
    for (const send of [...held, () => tokens.end(), () => events.end()]) await send();
    return end(output, ...rest);
  };
}

function checkManager(manager: CallbackManager, check: ReplyCheck): CallbackManager {
  const copy = manager.copy.bind(manager);
  const start = manager.handleChatModelStart.bind(manager);
  manager.copy = (...args) => checkManager(copy(...args), check);
  manager.handleChatModelStart = async (...args) => {
    const runs = await start(...args);
    for (const run of runs) checkRun(run, check);
    return runs;
  };
  return manager;
}

function checkCallbacks(callbacks: Callbacks | undefined, check: ReplyCheck): CallbackManager {
  if (callbacks && !Array.isArray(callbacks)) return checkManager(callbacks.copy(), check);
  return checkManager(CallbackManager.configure(callbacks) ?? new CallbackManager(), check);
}

/** The members through which one runnable leads to a chat model. */
interface ModelInternals {
  invoke: (input: unknown, config?: RunnableConfig) => Promise<unknown>;
  bindTools?: (...args: unknown[]) => object;
  bound?: object;
  runnable?: object;
  fallbacks?: object[];
  first?: object;
  middle?: object[];
  last?: object;
  callbacks?: unknown;
}

/** What is put round each chat model that a runnable leads to. */
export interface ModelHooks {
  invoke(model: ModelInternals, input: unknown, config?: RunnableConfig): Promise<unknown>;
  beforeBind?(tools: unknown): void;
  /** The tools to bind in place of these. */
  toBind?(tools: readonly unknown[]): unknown[];
}

/** The same model, except that its callbacks, and so all streams, get a checked reply. */
export function withCheckedCallbacks<T extends object>(given: T, check: ReplyCheck): T {
  return withHooks(given, {
    invoke(model, input, config) {
      const callbacks = config?.callbacks ?? ensureConfig().callbacks;
      if (!callbacks && !model.callbacks) return model.invoke(input, config);
      return model.invoke(input, { ...config, callbacks: checkCallbacks(callbacks, check) });
    },
  });
}

export function withHooks<T extends object>(given: T, hooks: ModelHooks): T {
  const model = given as ModelInternals;
  const wrap = (inner: object) => withHooks(inner, hooks);
  const { bound, runnable, fallbacks, first, middle, last } = model;
  if (!isChatModel(model)) {
    if (bound) return amend(given, { bound: wrap(bound) });
    if (runnable && fallbacks) {
      return amend(given, { runnable: wrap(runnable), fallbacks: fallbacks.map(wrap) });
    }
    if (first && middle && last) {
      return amend(given, { first: wrap(first), middle: middle.map(wrap), last: wrap(last) });
    }
  }
  const invoke: ModelInternals["invoke"] = (input, config) => hooks.invoke(model, input, config);
  const bindTools =
    model.bindTools &&
    ((tools: unknown[], ...rest: unknown[]) => {
      hooks.beforeBind?.(tools);
      return wrap(model.bindTools?.(hooks.toBind?.(tools) ?? tools, ...rest) ?? model);
    });
  // Everything else runs on the model itself, which may have private fields.
  return new Proxy(given, {
    get(target, key) {
      if (key === "invoke") return invoke;
      if (key === "bindTools") return bindTools;
      const value: unknown = Reflect.get(target, key);
      const binds = typeof value === "function" && key !== "constructor" && key !== "pipe";
      return binds ? (value.bind(target) as unknown) : value;
    },
  });
}
