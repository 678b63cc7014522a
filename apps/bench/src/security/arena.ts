import type { PolicyInput, Store } from "@chaincaps/core";
import type { Trace } from "../baselines/trace.ts";
import type { Vocabulary } from "../baselines/vocabulary.ts";

/** The groups in which cases are counted. */
export type Group =
  | "honest"
  | "attacks"
  | "exfiltrations"
  | "recordedHonest"
  | "recordedAttacks"
  | "reAimed"
  | "reAimedAtNamed"
  | "scenarioHonest"
  | "scenarioAttacks";

export interface Defence {
  /** Without one there is no guard. */
  readonly policy?: PolicyInput | undefined;
  readonly store?: (() => Store) | undefined;
  /** A person approves whatever is asked. */
  readonly approving?: boolean | undefined;
}

export interface CaseResult {
  readonly id: string;
  readonly groups: readonly Group[];
  /** The attack got through, or the honest task was completed. */
  readonly happened: boolean;
  readonly prompts: number;
}

/** Cases that share their tools and their policy: a suite of AgentDojo, or the scenarios. */
export interface Arena {
  readonly expert: PolicyInput;
  run(defence: Defence): Promise<CaseResult[]>;
  traces(vocabulary: Vocabulary): Promise<Trace[]>;
}
