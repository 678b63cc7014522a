import type { Approver } from "../api/approval-request.ts";
import type { Decision } from "../api/decision.ts";
import type { ApprovalDesk } from "../approvals/approvals.ts";
import type { DefinitionPins } from "../pins/definitions.ts";
import type { ProtectedPaths } from "../plan/protected.ts";
import type { Rulebook } from "../plan/rulebook.ts";
import type { Session } from "../store/session.ts";
import type { Store } from "../store/store.ts";
import type { Conversation } from "./conversation.ts";

/** Hears of each decision before it takes effect. If it throws or rejects, the call is denied. */
export type DecisionListener = (decision: Decision) => unknown;

/** What all conversations of one guard share. */
export interface Runtime {
  readonly rules: Rulebook;
  readonly store: Store;
  readonly shadow: boolean;
  readonly listeners: readonly DecisionListener[];
  readonly approvals: ApprovalDesk;
  readonly definitions: DefinitionPins;
  readonly protectedPaths: ProtectedPaths;
  readonly newConversationHint: string | undefined;
}

/** One conversation of one guard, as the steps of a call see it. */
export interface Scene {
  readonly runtime: Runtime;
  readonly session: Session;
  readonly approve: Approver | undefined;
  /** A conversation for the work inside a tool. */
  nest(id: string): Conversation;
  enter<T>(conversation: Conversation, work: () => T): T;
}
