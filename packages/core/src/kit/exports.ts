// What every integration exports of the core, so that its user installs one package.
export {
  ChainCapsError,
  createGuard,
  definePolicy,
  guardRetriever,
  isChainCapsError,
  loadPolicy,
  manifestsOf,
  memoryStore,
  parsePolicy,
  withManifest,
} from "../mod.ts";
export type {
  ApprovalAnswer,
  ApprovalRequest,
  Conversation,
  Decision,
  Guard,
  GuardOptions,
  PolicyInput,
  Wording,
} from "../mod.ts";
