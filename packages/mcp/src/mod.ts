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
export { guardTransport } from "./guard-transport.ts";
export type {
  AdapterOptions,
  GuardedTransport,
  GuardTransportOptions,
  McpTransport,
} from "./guard-transport.ts";
