import type { DenialCode } from "../errors.ts";
import type { BudgetInput, ManifestInput } from "../policy/input.ts";
import type { ApprovalRequest } from "./approval-request.ts";
import type { Decision } from "./decision.ts";

/** A tool call, with the arguments that the tool will really get. */
export interface Call<Args = unknown> {
  readonly tool: string;
  /** Another name that a framework gave the tool. Of the keys that match either, the closest counts. */
  readonly alias?: string | undefined;
  readonly args: Args;
  /** The MCP server's name, for `server/tool` keys and `server:NAME` destinations. */
  readonly server?: string | undefined;
  /**
   * The model's id for this call. With it, the result counts as recorded when it turns up in the
   * history, and an approval is bound to this very call.
   */
  readonly id?: string | undefined;
  /** For a channel that is no tool: stands in where the policy has no key that names `tool` exactly. */
  readonly manifest?: ManifestInput | undefined;
}

/** The options of `conversation.admit` and `conversation.run`. */
export interface AdmitOptions {
  /** The caller can pause and resume, so an `ask` that no callback settles comes back `paused`. */
  readonly pause?: boolean | undefined;
  /** A token from `approvals.answer`. Without it, the one kept in the store is used. */
  readonly token?: string | undefined;
  /** Seal the result whatever its sources say. */
  readonly seal?: boolean | undefined;
  /**
   * Another process has admitted this very call under this record. It is not counted, asked about or
   * recorded again, but what denies it here still does.
   */
  readonly admittedAs?: Pick<Decision, "id" | "approval"> | undefined;
  /** Refuse the call for a reason that only the caller can see, and record that as a decision. */
  readonly refuse?: { readonly code: DenialCode; readonly message: string } | undefined;
}

/** What a tool produced. `partial` marks a chunk or progress: more will follow. */
export type Outcome = ({ readonly result: unknown } | { readonly error: unknown }) & {
  readonly partial?: boolean | undefined;
  /**
   * Further origins that came with the result, such as a server's own labels. They only tighten.
   * One that no source names gets `budget`.
   */
  readonly ceiling?:
    { readonly origins: readonly string[]; readonly budget: readonly string[] } | undefined;
};

/** Text that the model gets in place of a tool's own output. */
export interface Substitute {
  readonly message: string;
  /**
   * Deliver the message as a tool error if true, and as an ordinary result if false. Go by this
   * alone: a failure that depends on a sealed value must look exactly like a success.
   */
  readonly isError: boolean;
}

/** What may be done with an outcome, now that its label is stored. */
export type Labelled =
  /** Pass it on unchanged: return the result, or rethrow the error. */
  | { readonly status: "shown" }
  /** Sealed or withheld. For a partial outcome, pass on nothing at all. */
  | ({ readonly status: "replaced"; readonly handle?: string } & Substitute);

/** The tool must not run. */
export interface Refused extends Substitute {
  readonly status: "refused";
  readonly decision: Decision;
}

/** The tool must wait. Show `request` to a person, pass on the answer, and admit the call again. */
export interface Paused extends Substitute {
  readonly status: "paused";
  readonly decision: Decision;
  readonly request: ApprovalRequest;
}

/** What `conversation.run` returns. A tool's error that may be shown is rethrown instead. */
export type RunResult<T> =
  | { readonly status: "shown"; readonly result: T; readonly decision: Decision }
  | ({
      readonly status: "replaced";
      readonly handle?: string;
      readonly decision: Decision;
    } & Substitute)
  | Refused
  | Paused;

/** Context that is no tool's result. With neither `origins` nor `budget`, it gets `[display]`. */
export interface ContextLabel {
  /** Where it is from, such as `file:/srv/docs/plan.md`. An empty list says that it adds nothing. */
  readonly origins?: readonly string[] | undefined;
  /** Its budget, in place of the default for origins that no source names. */
  readonly budget?: BudgetInput | undefined;
  /**
   * For context that every new conversation gets again, such as a memory of the user. Denials that it
   * causes give `advice` in place of starting anew; with `all`, so do those of any earlier read.
   */
  readonly recurring?: { readonly advice: string; readonly all?: boolean | undefined } | undefined;
  /** The text of the message that holds it, which then counts as recorded. */
  readonly text?: string | undefined;
  /** The call whose result holds it, which then counts as recorded. */
  readonly callId?: string | undefined;
}

/** Where a document is from, such as `file:/srv/docs/plan.md`. */
export type OriginOf<Document> = (document: Document) => string | readonly string[] | undefined;
