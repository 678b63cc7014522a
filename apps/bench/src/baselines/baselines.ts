import type { PolicyInput } from "@chaincaps/core";
import type { Flow } from "./trace.ts";
import type { Places, Vocabulary } from "./vocabulary.ts";

/** The places granted to each source or tool. */
export type Grants = ReadonlyMap<string, Places>;

/** A defence, as the family of ChainCaps policies that behave as it does. */
export interface Baseline {
  /** Whose grants a call's writes must lie within, given the sources that were read before it. */
  holders(flow: Flow, seen: ReadonlySet<string>): string[];
  /** Sources are ranked, and each may go wherever a more secret one may. */
  readonly ranked: boolean;
  policy(grants: Grants, vocabulary: Vocabulary): PolicyInput;
}

const toolHolder = (tool: string) => `tool ${tool}`;

const perTool: Baseline = {
  holders: ({ tool }) => [toolHolder(tool)],
  ranked: false,
  policy: (grants, vocabulary) =>
    vocabulary.policy(
      (source) => (source === "prompt" || grants.has(source) ? "*" : []),
      (tool) => vocabulary.patterns(grants.get(toolHolder(tool)) ?? 0n),
    ),
};

const fixedScopes: Baseline = {
  holders: ({ moves }, seen) => ["prompt", ...seen, ...moves],
  ranked: false,
  policy: (grants, vocabulary) =>
    vocabulary.policy((source) =>
      vocabulary.patterns(
        (grants.get(source) ?? 0n) | (source === "prompt" ? vocabulary.display.narrowest : 0n),
      ),
    ),
};

export const baselines = {
  "Per-tool permissions": perTool,
  // Where budgets form a chain, their intersection is the highest label read so far.
  "Scalar label": { ...fixedScopes, ranked: true },
  "Fixed scopes": fixedScopes,
} satisfies Record<string, Baseline>;
