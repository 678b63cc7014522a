// Many origins with one budget are judged as one restriction, so that a decision does not grow with
// them. It lists them, so that a later rule for one origin finds out whether that was read.
import { distinct, type Restriction } from "../budget/restriction.ts";
import { limits } from "../limits.ts";
import { Region } from "../scope/region.ts";

/** The same restriction on its rule's whole region, as of so many requests for approval. */
export type Widen = (restriction: Restriction, requests: number) => Restriction;

export function isLoose({ type, among, marks }: Restriction): boolean {
  return type === "source" && among.length === 0 && marks.merged === undefined;
}

/** One restriction for loose ones of the same kin, whatever their order. */
export function batchOf(widen: Widen, members: readonly Restriction[]): Restriction {
  const sorted = members.toSorted((a, b) => (a.fact < b.fact ? -1 : 1));
  const among = sorted.map(({ origin }) => origin);
  const first = sorted[0] as Restriction;
  const region = widen(first, 0).origin;
  const origin = among.every((one) => region.contains(one)) ? region : Region.whole(region.kind);
  return first.with({ origin, among, marks: { was: undefined } });
}

/** The same restrictions, less those that a batch among them lists, and batched where they are many. */
export function batched(
  widen: Widen,
  restrictions: readonly Restriction[],
): readonly Restriction[] {
  if (restrictions.length <= limits.originsPerRule) return restrictions;
  return [...Map.groupBy(distinct(restrictions), ({ kin }) => kin).values()].flatMap((kin) => {
    const others = kin.filter((one) => !isLoose(one));
    const listed = new Set(others.flatMap(({ among }) => among.map(({ text }) => text)));
    const loose = kin.filter((one) => isLoose(one) && !listed.has(one.origin.text));
    return [...others, ...(loose.length > limits.originsPerRule ? [batchOf(widen, loose)] : loose)];
  });
}
