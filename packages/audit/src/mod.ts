export { type AuditLog, auditLog } from "./audit-log.ts";
export type { AuditProblem } from "./entries.ts";
export { readAuditLog } from "./read-audit-log.ts";
export { type AuditSummary, type RuleSummary, summarizeDecisions } from "./summarize.ts";
export { type AuditVerification, verifyAuditLog } from "./verify-audit-log.ts";
