export { type CatalogTool, parseCatalog, type ToolRegistry } from "./catalog/catalog.ts";
export { type CheckOptions, checkPolicy, type CheckReport } from "./check/check.ts";
export { type Finding, type FindingCode, findingCodes } from "./check/finding.ts";
export { diffPolicies, type FlowChange, type PolicyDiff } from "./diff/diff.ts";
export type { PolicyEdit } from "./explain/edit.ts";
export {
  explainCall,
  explainDecision,
  type ExplainedCall,
  type Explanation,
} from "./explain/explain.ts";
export type { Note } from "./explain/notes.ts";
export type { Chain } from "./flows/chain.ts";
export type { Flow } from "./flows/flows.ts";
export { type Draft, type DraftOptions, draftPolicy } from "./init/draft.ts";
export type { DraftAnswers } from "./init/sources.ts";
export { parseCases, type ParseOptions, type ReplayCase, type ReplayStep } from "./replay/cases.ts";
export {
  replay,
  type ReplayedCase,
  type ReplayedStep,
  type ReplayOptions,
} from "./replay/replay.ts";
