// What every integration exports of the core, so that its user installs one package.
export {
  ChainCapsError,
  createGuard,
  definePolicy,
  isChainCapsError,
  loadPolicy,
  memoryStore,
  parsePolicy,
} from "../mod.ts";
export type {
  ApprovalAnswer,
  ApprovalRequest,
  Conversation,
  Decision,
  Guard,
  GuardOptions,
  PolicyInput,
} from "../mod.ts";
