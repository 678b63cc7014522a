export * from "@chaincaps/core/kit/exports";
export type { Answered } from "@chaincaps/core/kit";
export { guardReply, replyFilter } from "@chaincaps/reply";
export { pendingApprovals, resumeWith } from "./approvals.ts";
export { guardMiddleware } from "./middleware.ts";
export { guardModel } from "./model.ts";
export type {
  AdapterOptions,
  CallContext,
  MiddlewareOptions,
  ModelOptions,
  ToolOptions,
} from "./options.ts";
export { guardRetriever } from "./retriever.ts";
export { guardSummarization } from "./summarization.ts";
export { GuardedToolNode } from "./tool-node.ts";
export { guardTools, revealTool } from "./tools.ts";
