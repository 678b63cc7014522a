export { createGuard, definePolicy, loadPolicy, memoryStore } from "@chaincaps/core";
export type {
  ApprovalAnswer,
  ApprovalRequest,
  Conversation,
  Decision,
  Guard,
  PolicyInput,
} from "@chaincaps/core";
export { guardTransport } from "./guard-transport.ts";
export type { GuardedTransport, GuardTransportOptions, McpTransport } from "./guard-transport.ts";
