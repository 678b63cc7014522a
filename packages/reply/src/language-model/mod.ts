// Translates the AI SDK's provider protocol, which Mastra speaks too, for the kit. Not a public API.
export { fieldFilter } from "./field-filter.ts";
export { jsonFilter } from "./json-filter.ts";
export { withoutForbiddenFiles } from "./file-links.ts";
export { guardContent, textFilters } from "./guard-content.ts";
export { guardStream } from "./guard-stream.ts";
export { withHints } from "./hints.ts";
export type { PromptMessage, ToolCallPart } from "./parts.ts";
export {
  asClientCall,
  fromUser,
  guardPrompt,
  labelClientResults,
  textOf,
  withTools,
} from "./prompt.ts";
export { parseInput } from "./reply-parts.ts";
