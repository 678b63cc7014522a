import type { KindInput } from "../names/context.ts";

type OneOrMany<T> = T | readonly T[];

/** Patterns and budget names, or the long form. */
export type BudgetInput =
  | OneOrMany<string>
  | {
      readonly allow?: OneOrMany<string>;
      readonly ask?: OneOrMany<string>;
      readonly except?: OneOrMany<string>;
      /** Keep results from the model and give it a handle. */
      readonly seal?: boolean;
    };

type Literal = string | number | boolean;

/** Tests of one value, all of which must hold. */
export interface ConditionInput {
  /** The value is one of these. */
  readonly is?: OneOrMany<Literal>;
  /** The value is none of these. */
  readonly not?: OneOrMany<Literal>;
  /** Whole words of a text, in any letter case. */
  readonly has?: OneOrMany<string>;
  /** The value is a number above this one. */
  readonly over?: number;
  /** Patterns and budget names. */
  readonly within?: OneOrMany<string>;
}

/** A template, perhaps only for the calls or items of which every key of `when` holds. */
export type TemplateInput =
  | string
  | {
      readonly scope: OneOrMany<string>;
      readonly when: Readonly<Record<string, ConditionInput>>;
    };

/** The keys of a manifest that hold templates. */
export type ClauseKey = "reads" | "mayRead" | "shows" | "writes" | "labels" | "readers" | "vouches";

/** What a tool touches. */
export interface ManifestInput {
  /** The origins of its result, such as `file:{path}`. */
  readonly reads?: OneOrMany<TemplateInput>;
  /** Folders of which the tool reads some files. If one holds a hidden file, a person is asked. */
  readonly mayRead?: OneOrMany<TemplateInput>;
  /** Origins that reach the result, and none of the call's writes. */
  readonly shows?: OneOrMany<TemplateInput>;
  /** The destinations of its arguments, such as `email:{to}`. */
  readonly writes?: OneOrMany<TemplateInput>;
  /** The storage that takes the call's label, in place of what it writes. */
  readonly labels?: OneOrMany<TemplateInput>;
  /** A ceiling on where the tool may ever write. */
  readonly exec?: BudgetInput;
  /** A ceiling on where its output may go. */
  readonly pass?: BudgetInput;
  /** Who can already read each item of the result, for `$readers`. */
  readonly readers?: OneOrMany<TemplateInput>;
  /** Destinations in the result that no outsider can have written, for `$known`. */
  readonly vouches?: OneOrMany<TemplateInput>;
  /** How many calls a conversation may make before each needs a person's approval. */
  readonly cap?: number;
  /** For `url:$linked`: the arguments that the tool keeps to itself, such as a folder to save in. */
  readonly unsent?: OneOrMany<string>;
  /** The tool runs a sub-agent on a copy of the budget, and its answer comes back sealed. */
  readonly isolate?: boolean;
  /** The tool is trusted to release data of the `from` sources under the budget `to`. */
  readonly declassifies?: {
    readonly from: OneOrMany<string>;
    readonly to: BudgetInput;
    /**
     * What the result must be, or else it stays sealed. A list names the only values allowed, and
     * `kind:$known` those that a trusted result has vouched for.
     */
    readonly output?: "boolean" | "number" | `${string}:$known` | readonly string[];
  };
  /** The tool calls the tool named by the argument `tool`, with the argument `args`. */
  readonly dispatch?: { readonly tool: string; readonly args?: string };
}

/** An MCP server. Its tools are also found under the prefixes that frameworks make of its name. */
export interface ServerInput {
  /** Whatever is sent to it is a write to `server:NAME`. */
  readonly remote?: boolean;
  /** Methods beyond the protocol's own that may pass, each as a read and a write of the server. */
  readonly methods?: OneOrMany<string>;
}

/** A claim that `chaincaps check` proves or refutes. */
export interface AssertionInput {
  /** A pattern for the origins that the claim is about. */
  readonly source: string;
  /** Destinations that their data must never reach. */
  readonly never: OneOrMany<string>;
}

/** A path, a package's policy, or an object; with `server`, its tools apply to that server alone. */
export type ExtendsInput =
  string | PolicyInput | { readonly from: string | PolicyInput; readonly server?: string };

/** A policy as it is written, in YAML, JSON or TypeScript. */
export interface PolicyInput {
  readonly version: 1;
  /** For editors. The guard ignores it. */
  readonly $schema?: string;
  /** Policies and packs that this one builds on. */
  readonly extends?: OneOrMany<ExtendsInput>;
  /** How names of each kind, such as `doc` in `doc:plan`, are compared. */
  readonly kinds?: Readonly<Record<string, KindInput>>;
  /** MCP servers, by name. */
  readonly servers?: Readonly<Record<string, ServerInput>>;
  /** Budgets with a name, to use in other entries. */
  readonly budgets?: Readonly<Record<string, BudgetInput>>;
  /** For each pattern of origins, where their data may go. */
  readonly sources?: Readonly<Record<string, BudgetInput>>;
  /** The manifest of each tool. A tool that has none is denied. */
  readonly tools?: Readonly<Record<string, ManifestInput>>;
  /** Claims for `chaincaps check` to prove. */
  readonly assert?: readonly AssertionInput[];
}
