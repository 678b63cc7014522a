import { shortDigest } from "../text/digest.ts";
import { memo } from "../text/values.ts";
import type { Budget } from "./budget.ts";
import type { Restriction } from "./restriction.ts";
import type { Source } from "./source.ts";

export interface Group {
  readonly budget: Budget;
  readonly members: readonly Restriction[];
}

export function sourcesOf(restrictions: readonly Restriction[]): Source[] {
  const sources = restrictions.map((restriction) => restriction.source);
  if (sources.length < 2) return sources;
  return [...new Map(sources.map((one) => [`${one.origin}\n${one.rule.key}`, one])).values()];
}

/** The budget of a conversation at one moment: the meet of its restrictions. It never changes. */
export class Context {
  readonly restrictions: readonly Restriction[];
  /** Those that restrict anything, by budget, so that a decision tests each budget once. */
  readonly groups: readonly Group[];
  #lineage: readonly Source[] | undefined;
  #digest: string | undefined;
  #byId: Map<string, Restriction> | undefined;

  constructor(restrictions: readonly Restriction[]) {
    this.restrictions = restrictions;
    const groups = new Map<string, { budget: Budget; members: Restriction[] }>();
    for (const restriction of restrictions) {
      const { budget } = restriction;
      if (budget.unrestricted) continue;
      memo(groups, budget.id, () => ({ budget, members: [] })).members.push(restriction);
    }
    this.groups = [...groups.values()];
  }

  find(id: string): Restriction | undefined {
    return (this.#byId ??= new Map(this.restrictions.map((one) => [one.id, one]))).get(id);
  }

  get lineage(): readonly Source[] {
    return (this.#lineage ??= sourcesOf(this.restrictions));
  }

  /** Changes with every new restricted read, and with nothing else. */
  get digest(): string {
    const ids = () => this.groups.flatMap((group) => group.members.map((member) => member.id));
    return (this.#digest ??= shortDigest(ids().sort().join()));
  }
}
