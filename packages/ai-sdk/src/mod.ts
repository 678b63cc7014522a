export * from "@chaincaps/core/kit/exports";
export { guardReply, replyFilter } from "@chaincaps/reply";
export { guardAgent } from "./guard-agent.ts";
export { guardCalls } from "./guard-calls.ts";
export type { GuardedCalls } from "./guard-calls.ts";
export type { CallContext, AdapterOptions } from "./options.ts";
export { sealableTools } from "./sealable-tools.ts";
export { isSealedOutput } from "./substitute.ts";
export type { SealedOutput } from "./substitute.ts";
