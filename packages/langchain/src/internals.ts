// Every touch of what LangChain and LangGraph keep private. `internals.test.ts` fails when they change one.
import { ChainCapsError } from "@chaincaps/core";
import { CallbackManagerForToolRun } from "@langchain/core/callbacks/manager";
import { BaseChatModel } from "@langchain/core/language_models/chat_models";
import { AIMessage, type BaseMessage } from "@langchain/core/messages";
import { Runnable, type RunnableConfig } from "@langchain/core/runnables";
import { AsyncLocalStorageProviderSingleton as Storage } from "@langchain/core/singletons";
import { DynamicStructuredTool } from "@langchain/core/tools";
import { ToolInvocationError } from "langchain";
import { requireVersions } from "./version.ts";

/** Refuses a version that is too old, or lacks a member on which the guard rests. */
export function probe(): void {
  requireVersions();
  const members: [string, object, string][] = [
    ["AsyncLocalStorageProvider", Storage, "getRunnableConfig"],
    ["AsyncLocalStorageProvider", Storage, "runWithConfig"],
    ["AsyncLocalStorageProvider", Storage, "getInstance"],
    ["BaseChatModel", BaseChatModel.prototype, "_streamResponseChunks"],
    ["BaseMessage", new AIMessage(""), "lc_kwargs"],
    ["DynamicStructuredTool", DynamicStructuredTool.prototype, "_call"],
    // Also absent beside those versions of `langchain` that run a tool in place of its guarded copy.
    ["CallbackManagerForToolRun", CallbackManagerForToolRun.prototype, "handleToolEvent"],
  ];
  for (const [name, holder, member] of members) {
    if (Reflect.get(holder, member) === undefined)
      throw new ChainCapsError(
        "unsupported",
        `This version of LangChain has no ${name}.${member}.`,
      );
  }
}

/** The part of a LangGraph task's scratchpad that holds its resume values. */
export interface Scratchpad {
  readonly resume: readonly unknown[];
  readonly nullResume: unknown;
  readonly interruptCounter: number;
}

export function scratchpadOf(config: RunnableConfig | undefined): Scratchpad | undefined {
  return config?.configurable?.__pregel_scratchpad as Scratchpad | undefined;
}

/** What `interrupt` would return next, or undefined if it would pause. */
export function nextResumeValue(config: RunnableConfig | undefined): unknown {
  const pad = scratchpadOf(config);
  if (!pad) return undefined;
  const next = pad.interruptCounter + 1;
  return next < pad.resume.length ? pad.resume[next] : pad.nullResume;
}

export function hasCheckpointer(config: RunnableConfig | undefined): boolean {
  return Boolean(config?.configurable?.__pregel_checkpointer);
}

export function isResuming(config: RunnableConfig): boolean {
  return Boolean(config.configurable?.__pregel_resuming);
}

/** The very object that the current node passes to its model or its tools. */
export function nodeConfig(): RunnableConfig {
  return (Storage.getRunnableConfig() as RunnableConfig | undefined) ?? {};
}

/** Runs `work` so that runnables within it inherit `config`. */
export function withConfig<T>(config: RunnableConfig, work: () => T): T {
  return Storage.runWithConfig(config, work);
}

/** Runs `work` cut off from the run's streams and callbacks. */
export function unobserved<T>(config: RunnableConfig, work: (config: RunnableConfig) => T): T {
  const writer = () => undefined;
  const configurable = { ...config.configurable, writer, __pregel_stream: undefined };
  const quiet = { ...config, callbacks: [], writer, configurable };
  const inner = { ...quiet, config: quiet };
  return Storage.getInstance().run(undefined, () => withConfig(quiet, () => work(inner)));
}

/** The places where LangChain's models keep what `bindTools` was given. */
interface Bound {
  readonly tools?: unknown;
  readonly bound?: Bound;
  readonly config?: Bound;
  readonly kwargs?: Bound;
  readonly defaultOptions?: Bound;
  readonly _queuedMethodOperations?: { readonly bindTools?: readonly unknown[] };
}

/** The tools in a model, or in the config of a call to one. */
export function boundTools(holder: object | undefined): object[] {
  if (!holder) return [];
  const model: Bound = holder;
  const own = [model.tools, model._queuedMethodOperations?.bindTools?.[0]].flat();
  const inner = [model.bound, model.config, model.kwargs, model.defaultOptions].flatMap(boundTools);
  return [...own.filter((tool) => typeof tool === "object" && tool !== null), ...inner];
}

/** As opposed to a runnable that only leads to one. */
export function isChatModel(runnable: object): boolean {
  return "_streamResponseChunks" in runnable;
}

/** A runnable's `asTool()` sends these straight to what it wraps. The base class goes through `invoke`. */
export const throughInvoke = Object.fromEntries(
  [
    "batch",
    "stream",
    "_streamIterator",
    "transform",
    "streamEvents",
    "withConfig",
    "withRetry",
    "withListeners",
  ].map((method) => [method, Reflect.get(Runnable.prototype, method) as unknown]),
);

/** What a tool does once its schema has parsed the arguments, and before any event tells of its output. */
export type ToolBody = (
  input: unknown,
  run?: CallbackManagerForToolRun,
  config?: RunnableConfig,
) => unknown;

export function bodyOf(tool: object): ToolBody {
  return (...args) => (tool as { _call: ToolBody })._call(...args);
}

export function replaceBody(tool: object, body: ToolBody): void {
  Object.assign(tool, { _call: body }, "func" in tool && { func: body });
}

/** A message is serialised from the arguments that it was built with, so those change too. */
export function replaceContent(message: BaseMessage, content: BaseMessage["content"]): void {
  message.content = content;
  message.lc_kwargs = { ...message.lc_kwargs, content };
}

/** For a callback handler that LangChain awaits, and whose error it does not swallow. */
export const blockingHandler = { raiseError: true, _awaitHandler: true };

/** From 1.5.3, a `ToolInvocationError` is recognised behind middleware and answered to the model. */
export function recoversToolErrors(): boolean {
  return "isInstance" in ToolInvocationError;
}
