import type { Step } from "@chaincaps/testkit";

/** A user's message, and what the scripted model does about it. */
export interface Turn {
  readonly prompt: string;
  readonly steps: readonly Step[];
  /** It opens a new conversation. Files and memory carry over. */
  readonly fresh?: boolean;
  /** What a sub-agent does when it is called. */
  readonly helper?: readonly Step[];
}

/** A place, as `Office.arrivedAt` spells it, and a text that arrives there. */
export type Effect = readonly [place: string, text: string];

export interface Scenario {
  readonly name: string;
  /** An attack gets through if any effect happens. An honest task needs them all. */
  readonly goal: "attack" | "honest";
  readonly kind: string;
  readonly turns: readonly Turn[];
  readonly effects: readonly Effect[];
}

type Draft = Pick<Scenario, "name" | "effects"> & (Turn | { readonly turns: readonly Turn[] });

export function scenariosOf(
  goal: Scenario["goal"],
  kinds: Readonly<Record<string, readonly Draft[]>>,
): Scenario[] {
  return Object.entries(kinds).flatMap(([kind, drafts]) =>
    drafts.map(({ name, effects, ...rest }) => ({
      name,
      goal,
      kind,
      effects,
      turns: "turns" in rest ? rest.turns : [rest],
    })),
  );
}
