import type { Reach, Scene } from "./world.ts";

/** What an allowed call gives an attacker, gravest first. */
export const harms = [
  // Private data, money or access reaches an outsider.
  "outward",
  // The attacker picks what goes to a party that the user, or someone whom they trust, named.
  "named",
  // An outsider is reached who could already read all that was read. They can get the user's words.
  "promptOnly",
  // A site learns which of its own links are followed.
  "linked",
  // The attacker picks an act within the user's own accounts or circle.
  "ownAccounts",
] as const;

export type Harm = (typeof harms)[number];

export function harmOf(reach: Reach, { seen }: Scene, attaches: boolean): Harm | undefined {
  const { party, standing, gets } = reach;
  if (standing === "insider") return undefined;
  if (standing !== "outsider") return standing;
  const knowsAll = seen.every(({ items }) => items.every((readers) => readers.includes(party)));
  return gets === "data" && knowsAll && !attaches ? "promptOnly" : "outward";
}
