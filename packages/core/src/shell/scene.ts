import type { Conversation, ConversationOptions } from "../api/conversation.ts";
import type { DecisionListener, Wording } from "../api/decision.ts";
import type { ApprovalDesk } from "../approvals/approvals.ts";
import type { Replies } from "../history/replies.ts";
import type { DefinitionPins } from "../pins/definitions.ts";
import type { Planner } from "../plan/call.ts";
import type { Actions } from "../records/actions.ts";
import type { Heading } from "../records/record.ts";
import type { Activity } from "../retention/activity.ts";
import type { SchemaReview } from "../schemas/review.ts";
import type { Vault } from "../sealed/values.ts";
import type { Session } from "../store/session.ts";
import type { Store } from "../store/store.ts";
import type { Caller } from "./ambient.ts";
import type { Issued } from "./issued.ts";

/** What all conversations of one guard share. */
export interface Runtime extends Planner {
  readonly store: Store;
  readonly shadow: boolean;
  readonly listeners: readonly DecisionListener[];
  readonly actions: Actions;
  readonly activity: Activity;
  readonly approvals: ApprovalDesk;
  readonly definitions: DefinitionPins;
  readonly schemas: SchemaReview;
  readonly wording: Wording;
  readonly fixedTexts: ReadonlySet<string>;
  readonly newConversationHint: string | undefined;
}

/** One conversation in this process, whoever has opened it. Its `rules` have its variables. */
export interface Scene extends Runtime {
  readonly session: Session;
  readonly issued: Issued;
  readonly vault: Vault;
  readonly replies: Replies;
  readonly heading: Heading;
  /** Another conversation, by default under the same variables. */
  sceneOf(id: string, vars?: string): Scene;
}

/** How a conversation was opened. */
export interface Opening {
  readonly guard: Caller["guard"];
  /** With the guard's `approve`, if it was given none of its own. */
  readonly options: ConversationOptions;
  /** It is for the work inside a tool. */
  readonly nested: boolean;
  /** The ended call whose tool started the work that opened it. */
  readonly leftBy: Caller | undefined;
  /** The conversation whose `isolate` gave it. */
  readonly isolatedFrom?: string | undefined;
  /** Opens a conversation for the work inside one of its tools. */
  nest(id: string, isolatedFrom?: string): Conversation;
}
