export {
  ChainCapsError,
  createGuard,
  definePolicy,
  isChainCapsError,
  loadPolicy,
  memoryStore,
  parsePolicy,
} from "@chaincaps/core";
export type {
  ApprovalAnswer,
  ApprovalRequest,
  Conversation,
  Decision,
  Guard,
  GuardOptions,
  PolicyInput,
} from "@chaincaps/core";
export { guardReply, replyFilter } from "@chaincaps/reply";
export { pendingApprovals, resumeWith, type Answered } from "./approvals.ts";
export { guardMiddleware, type MiddlewareOptions } from "./middleware.ts";
export { guardModel } from "./model.ts";
export type { CallContext, AdapterOptions, ModelOptions, ToolOptions } from "./options.ts";
export { guardSummarization } from "./summarization.ts";
export { GuardedToolNode } from "./tool-node.ts";
export { guardTools, revealTool } from "./tools.ts";
