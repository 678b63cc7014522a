// Every touch of what the AI SDK keeps private. `internals.test.ts` fails when the SDK changes one.
import { gateway, type LanguageModel, type Tool } from "ai";

/** What a `ToolLoopAgent` was built with. */
export function settingsOf(agent: { readonly settings: object }): object {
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
