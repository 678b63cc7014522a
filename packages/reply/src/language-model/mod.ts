// For our own adapters, above all those whose frameworks speak the AI SDK's provider protocol. Not a public API.
export { asClientCall, clientResults } from "./client-calls.ts";
export { FileLinks } from "./file-links.ts";
export { guardContent, textFilters } from "./guard-content.ts";
export { guardStream } from "./guard-stream.ts";
export { auditCalls, toHistory } from "./history.ts";
export { ModelReply } from "./model-reply.ts";
export type { PromptMessage, ResultPart, ToolCallPart } from "./parts.ts";
export { mapToolResults } from "./tool-results.ts";
