// Every touch of what the AI SDK keeps private. `internals.test.ts` fails when the SDK changes one.
import { ChainCapsError } from "@chaincaps/core";
import { gateway, type LanguageModel, type Tool } from "ai";
// A named import that an older version lacks would crash before the version can be refused.
import * as sdk from "ai";
import { requireVersion } from "./version.ts";

function changed(member: string): ChainCapsError {
  return new ChainCapsError("unsupported", `This version of the AI SDK has no ${member}.`);
}

/** Refuses a version that is too old, or whose search tools we could not tell apart. */
export function probe(makeSearch = sdk.toolSearch): void {
  requireVersion();
  const search = () => [];
  const tool: Tool = makeSearch({ search });
  if (!isToolSearch(tool)) throw changed("symbol vercel.ai.toolSearch");
  // Before 7.0.127 the option is ignored, and every search is the SDK's own.
  const isKept = Reflect.ownKeys(tool).some((key) => Reflect.get(tool, key) === search);
  if (isKept && isBuiltInSearch(tool)) throw changed("symbol vercel.ai.toolSearch.search");
}

/** What a `ToolLoopAgent` was built with. */
export function settingsOf(agent: { readonly settings?: object }): object {
  if (!agent.settings) throw changed("ToolLoopAgent.settings");
  return agent.settings;
}

/** The SDK puts its own `execute` on a search tool at every step. */
export function isToolSearch(tool: Tool): boolean {
  return Symbol.for("vercel.ai.toolSearch") in tool;
}

/** A search by the SDK's own keyword match, and not by a function of the application's. */
export function isBuiltInSearch(tool: Tool): boolean {
  return isToolSearch(tool) && !Reflect.get(tool, Symbol.for("vercel.ai.toolSearch.search"));
}

/** The model that the SDK would take a name for. */
export function resolveModel(model: LanguageModel): Exclude<LanguageModel, string> {
  if (typeof model !== "string") return model;
  return (globalThis.AI_SDK_DEFAULT_PROVIDER ?? gateway).languageModel(model);
}
