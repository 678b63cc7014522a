export * from "@chaincaps/core/kit/exports";
export type { Answered } from "@chaincaps/core/kit";
export { guardReply, replyFilter } from "@chaincaps/reply";
export { pendingApprovals, resumeWith } from "./approvals.ts";
export { guardAgent } from "./guard-agent.ts";
export { guardTools } from "./guard-tools.ts";
export { guardWorkflow } from "./guard-workflow.ts";
export type { AgentOptions, CallContext, AdapterOptions } from "./options.ts";
