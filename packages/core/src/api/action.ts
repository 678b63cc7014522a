/** What was done. Like a decision, it holds names and never data. */
export type Deed =
  | { readonly action: "reset"; readonly conversation: string }
  | { readonly action: "forget"; readonly resource: string; readonly recursive: boolean }
  /** `definition` is the SHA-256 of what was pinned. */
  | {
      readonly action: "accept";
      readonly server: string;
      readonly tool: string;
      readonly definition: string;
    }
  /** A guard was made with the policy of this SHA-256. The audit log adds the `previous` one. */
  | {
      readonly action: "policy";
      readonly policy: string;
      readonly files: readonly string[];
      readonly previous?: string | undefined;
    }
  /** These conversations were removed for being idle. */
  | { readonly action: "retention"; readonly conversations: readonly string[] }
  /** What the store holds is encrypted anew, with the key of this id. */
  | { readonly action: "rotate-key"; readonly keyId: string }
  /** The store was started afresh, under this identity. */
  | { readonly action: "new-store"; readonly store: string };

/** The record of something that a person or the application did to the guard's state. */
export type Action = Deed & {
  readonly id: string;
  /** ISO 8601. */
  readonly time: string;
  /** Who did it, as the application says. */
  readonly by?: string | undefined;
  /**
   * An action is recorded before it is done. If it then changes nothing, or fails and so may be done
   * only in part, a second record says so, and names the first in `follows`.
   */
  readonly outcome?: "no-effect" | "failed" | undefined;
  readonly follows?: string | undefined;
};

/** Hears of each action before it takes effect. If it throws or rejects, the action is not done. */
export type ActionListener = (action: Action) => unknown;

export interface ActionOptions {
  /** Who does it, for the record. By default the guard's `by`. */
  readonly by?: string | undefined;
}
