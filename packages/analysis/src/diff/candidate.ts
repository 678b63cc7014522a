import type { Chain } from "../flows/chain.ts";

/** A chain that one policy may let through and the other not. */
export interface Candidate {
  readonly source: string;
  readonly destination: string;
  /** Set where the difference lies in this tool's manifest. */
  readonly tool?: string;
  /** Set where it lies in the cap: the lower one. */
  readonly cap?: number;
  readonly chain: Chain;
}
