import type { RuleLocation, Source } from "../budget/source.ts";
import type { DenialCode } from "../errors.ts";
import type { Verdict } from "../kernel/findings.ts";
import type { Action, ActionListener } from "./action.ts";
import type { ApprovalRequest } from "./approval-request.ts";

/** One thing that stands in the way of a call. */
export interface Reason {
  readonly code: DenialCode;
  /** One sentence for a person. It holds no argument or result, canonical names aside. */
  readonly message: string;
  /** Whether a person's approval would lift it. */
  readonly askable: boolean;
  readonly destination?: string;
  readonly source?: Source;
  /** How the source reaches the call. */
  readonly through?: "conversation" | "read" | "sealed";
}

/** Something that would work in place of a denied call. */
export type Route =
  | { readonly type: "destinations"; readonly allowed: readonly string[] }
  | { readonly type: "approval" }
  | { readonly type: "sealed-read" }
  | { readonly type: "new-conversation" }
  | { readonly type: "retry" };

/**
 * The record of one decision: plain JSON, for people and logs, never for the model.
 *
 * A call yields one record of phase `call`. Its result yields one of phase `result` only if it
 * brought something that the first could not foretell, or was not shown. Context that is no tool
 * result yields one of phase `context` when it narrows the budget.
 */
export interface Decision {
  readonly version: 1;
  readonly id: string;
  /** ISO 8601. */
  readonly time: string;
  readonly phase: "call" | "result" | "context";
  /** For a result, the id of its call's record. */
  readonly follows?: string;
  readonly conversation: string;
  /** The isolated conversation in which this call's nested work runs. */
  readonly child?: string;
  readonly server?: string;
  readonly tool: string;
  readonly callId?: string;
  /** SHA-256 of the policy. */
  readonly policy: string;
  /** What the policy says. An approved call has `ask` here, with `approval` and `executed` set. */
  readonly verdict: Verdict;
  /** Set whenever the verdict kept, or would have kept, a call from running or a result from view. */
  readonly code?: DenialCode;
  /** False in shadow mode. */
  readonly enforced: boolean;
  /** Whether the tool was let run. */
  readonly executed: boolean;
  /** For a result, what the model got (in shadow mode, would have got). */
  readonly outcome?: "shown" | "sealed" | "withheld";
  /** Where the policy has the tool's manifest. */
  readonly manifest?: RuleLocation;
  /** Canonical places that the call writes to. */
  readonly destinations: readonly string[];
  /** What this call, result or context brings in: reads, stored labels and sealed arguments. */
  readonly origins: readonly Source[];
  /** What the conversation had read before. */
  readonly lineage: readonly Source[];
  /** Only when read from a damaged log: how many sources `lineage` lacks. */
  readonly lostSources?: number;
  /** What stands in the way of the call. */
  readonly reasons: readonly Reason[];
  /** What would work instead. */
  readonly routes: readonly Route[];
  /** The approval request, and how it was answered. */
  readonly approval?: {
    readonly id: string;
    readonly approver?: string;
    /** `once` or `conversation` as the person chose; `granted` if an earlier grant covered it. */
    readonly scope?: "once" | "conversation" | "granted";
  };
}

/** Hears of each decision before it takes effect. If it throws or rejects, the call is denied. */
export interface DecisionListener {
  (decision: Decision): unknown;
  /** A listener that has this hears of actions too, as the guard's own `onAction` does. */
  readonly onAction?: ActionListener | undefined;
  /** Hears which policy a guard is made with. It is not awaited. If it throws, no enforcing guard is made. */
  readonly onPolicy?: ((action: Action & { readonly action: "policy" }) => void) | undefined;
}

/** The application's own words, for its customers. Where one gives no text, ours is used. */
export interface Wording {
  /**
   * What a denied call answers. The model reads it too, so `decision` names only the sources that
   * the model has seen named.
   */
  readonly denial?: ((decision: Decision, ours: string) => string | undefined) | undefined;
  /** The `summary` of a request. It is for a person alone, and should show `request.arguments`. */
  readonly approval?:
    ((request: ApprovalRequest, decision: Decision) => string | undefined) | undefined;
}
