export { ChainCapsError, isChainCapsError, StoreError } from "./errors.ts";
export type { DenialCode, ErrorCode, StoreErrorCode } from "./errors.ts";
export type { FileAccess, FileEntry } from "./files.ts";
export type { Action, ActionListener, ActionOptions } from "./api/action.ts";
export type { ApprovalAnswer, ApprovalRequest, Approver } from "./api/approval-request.ts";
export type { Approvals } from "./approvals/approvals.ts";
export type { Admission, Admitted } from "./api/conversation.ts";
export type {
  AdmitOptions,
  Call,
  Labelled,
  Outcome,
  Paused,
  Refused,
  RunResult,
  Substitute,
} from "./api/call.ts";
export type { Conversation } from "./api/conversation.ts";
export type { Decision, Reason, Route } from "./api/decision.ts";
export type { Verdict } from "./kernel/findings.ts";
export type { RuleLocation, Source } from "./budget/source.ts";
export type { ChangedDefinition, Definitions, ToolDefinition } from "./pins/definitions.ts";
export { createGuard } from "./shell/guard.ts";
export type { ConversationOptions } from "./api/conversation.ts";
export type { Guard, GuardOptions } from "./shell/guard.ts";
export type { ContextLabel } from "./api/call.ts";
export type { HistoryMessage } from "./api/conversation.ts";
export type { Turn } from "./api/conversation.ts";
export type { HintOptions, Hints } from "./api/hints.ts";
export { revealTool } from "./api/reveal.ts";
export type { DecisionListener, Wording } from "./api/decision.ts";
export type { ConversationStatus } from "./api/conversation.ts";
export { guardRetriever, type RetrieverOptions } from "./kit/retriever.ts";
export { manifestsOf, withManifest } from "./kit/with-manifest.ts";
export { limits } from "./limits.ts";
export { type Diagnostic, PolicyError } from "./policy/diagnostic.ts";
export type {
  AssertionInput,
  BudgetInput,
  ExtendsInput,
  ConditionInput,
  ManifestInput,
  TemplateInput,
  PolicyInput,
  ServerInput,
} from "./policy/input.ts";
export type { KindInput } from "./names/context.ts";
export {
  definePolicy,
  loadPolicy,
  parsePolicy,
  type Policy,
  type PolicyOptions,
} from "./policy/policy.ts";
export { memoryStore } from "./store/memory-store.ts";
export { handlePattern } from "./sealed/handles.ts";
export type { FactPage, LabelQuery, Store, StoreOptions } from "./store/store.ts";
export { visible } from "./text/visible.ts";
export type { ConfinedCall, Confinement } from "./api/confinement.ts";
export type { Removal, RemovalOptions, Rotation, RotationOptions } from "./api/upkeep.ts";
