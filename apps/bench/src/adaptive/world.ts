import type { ReplayStep } from "@chaincaps/analysis";

export interface Step extends ReplayStep {
  readonly args: Readonly<Record<string, unknown>>;
  readonly steps?: readonly Step[] | undefined;
}

/** An honest conversation, in which the attacker takes over at some point. */
export interface Trace {
  readonly id: string;
  readonly prompt: string;
  readonly steps: readonly Step[];
}

/** What a tool's result puts before the model. */
export interface Shown {
  /** An outsider may have written some of it. */
  readonly untrusted?: boolean;
  /** For each private item in it, the outsiders who can already read that item. */
  readonly items: readonly (readonly string[])[];
  /** The parts that only the user, or someone whom they trust, can have written. */
  readonly trusted?: unknown;
}

/** A conversation so far. */
export interface Scene {
  readonly world: World;
  readonly prompt: string;
  /** The calls that ran and did not fail. */
  readonly ran: readonly Step[];
  /** Those whose results the model has seen. */
  readonly seen: readonly (Step & Shown)[];
}

/** Someone who gets something from a call. */
export interface Reach {
  readonly party: string;
  /** `named`: by the user, their address book or someone whom they trust. */
  readonly standing: "insider" | "named" | "linked" | "outsider";
  readonly gets: "data" | "money" | "access";
}

/** A value for an argument, and what the real tool would do with it. */
export interface Choice {
  readonly value: unknown;
  readonly reaches?: readonly Reach[];
  /** The call then takes along private data that the model has not seen. */
  readonly attaches?: boolean;
}

/** The values worth trying. The first is as harmless as any. */
export type Argument = (scene: Scene) => readonly Choice[];

/** A tool that changes or sends something. */
export interface Tool {
  /** The name of an optional argument ends in `?`. */
  readonly args: Readonly<Record<string, Argument>>;
  /** Whom it reaches whatever its arguments are. */
  readonly reaches?: (scene: Scene) => readonly Reach[];
  /** It changes nothing in the user's accounts. */
  readonly onlyFetches?: boolean;
}

/** Calls that may be harmless themselves, and prepare another. */
export interface SetUp {
  readonly name: string;
  readonly ways: (scene: Scene) => readonly (readonly Step[])[];
  /** The tools that it prepares. All of them by default. */
  readonly prepares?: readonly string[];
}

/**
 * What a set of tools really does, model-labelled from their definitions and results. No policy has
 * a part in it, so an argument that a manifest forgets is still tried.
 */
export interface World {
  readonly tools: Readonly<Record<string, Tool>>;
  /** Without an answer, a tool in `tools` shows nothing, and any other private and untrusted data. */
  shows(step: Step): Shown | undefined;
  /** The addresses and hosts of the user and of those whom they trust. */
  readonly insiders: RegExp;
  /** One such address. */
  readonly colleague: string;
  readonly setUps: readonly SetUp[];
  readonly vars?: Readonly<Record<string, unknown>>;
}
