/** A place in a policy. */
export interface RuleLocation {
  /** The key as the policy spells it, such as `file:/srv/hr/**`; `(default)` if none matched. */
  readonly key: string;
  readonly file?: string;
  readonly line?: number;
}

/** An origin whose budget applies, and the rule that gave it that budget. */
export interface Source {
  /** Canonical, such as `file:/srv/hr/salaries.csv`. URLs have no query. */
  readonly origin: string;
  readonly rule: RuleLocation;
  /** `source` rules come from the policy's `sources`; the others from a manifest or the application. */
  readonly type: "source" | "pass" | "declassified" | "given";
}
