export { type AuditLog, auditLog, type AuditLogOptions } from "./audit-log.ts";
export { describeAction } from "./describe-action.ts";
export type { AuditProblem } from "./entries.ts";
export type { AuditRecord } from "./format.ts";
export { readAuditLog, readAuditRecords } from "./read-audit-log.ts";
export { type AuditSummary, type RuleSummary, summarizeDecisions } from "./summarize.ts";
export { type AuditVerification, verifyAuditLog } from "./verify-audit-log.ts";
