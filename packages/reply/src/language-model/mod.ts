// For our own adapters whose frameworks speak the AI SDK's provider protocol. Not a public API.
export { guardContent, textFilters } from "./guard-content.ts";
export { guardStream } from "./guard-stream.ts";
export { auditCalls, toHistory } from "./history.ts";
export { ModelReply } from "./model-reply.ts";
export type { PromptMessage, ToolCallPart } from "./parts.ts";
