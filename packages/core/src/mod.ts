export { ChainCapsError, isChainCapsError, StoreError } from "./errors.ts";
export type { DenialCode, ErrorCode, StoreErrorCode } from "./errors.ts";
export type { FileAccess, FileEntry } from "./files.ts";
export type { ApprovalAnswer, ApprovalRequest, Approver } from "./guard/approval-request.ts";
export type { Approvals } from "./guard/approvals.ts";
export type {
  Admission,
  AdmitOptions,
  Admitted,
  Call,
  Labelled,
  Outcome,
  Paused,
  Refused,
  RunResult,
  Substitute,
} from "./guard/call.ts";
export type { Conversation } from "./guard/conversation.ts";
export type { Decision, Reason, Route, RuleLocation, Source, Verdict } from "./guard/decision.ts";
export type { ChangedDefinition, Definitions, ToolDefinition } from "./guard/definitions.ts";
export { createGuard } from "./guard/guard.ts";
export type { ConversationOptions, Guard, GuardOptions } from "./guard/guard.ts";
export type { ContextLabel, HistoryMessage, Turn } from "./guard/history.ts";
export { revealTool } from "./guard/reveal.ts";
export type { DecisionListener } from "./guard/runtime.ts";
export type { ConversationStatus } from "./guard/status.ts";
export { limits } from "./limits.ts";
export { type Diagnostic, PolicyError } from "./policy/diagnostic.ts";
export type {
  AssertionInput,
  BudgetInput,
  ExtendsInput,
  KindInput,
  ManifestInput,
  PolicyInput,
  ServerInput,
} from "./policy/input.ts";
export {
  definePolicy,
  loadPolicy,
  parsePolicy,
  type Policy,
  type PolicyOptions,
} from "./policy/policy.ts";
export { memoryStore } from "./state/memory-store.ts";
export { handlePattern } from "./state/sealed.ts";
export type { FactPage, LabelQuery, Store } from "./state/store.ts";
export { visible } from "./text/visible.ts";
