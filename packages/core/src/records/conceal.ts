import type { Decision } from "../api/decision.ts";
import type { Restriction } from "../budget/restriction.ts";
import type { Source } from "../budget/source.ts";
import { mayShow } from "../kernel/show.ts";
import { jsonText } from "../template/result.ts";

/** A name as a record may hold it. */
type Concealer = (name: string) => string;

/**
 * A value that nobody may see, such as a key, can end up in a name, as in a URL's path. Where a call
 * carries one, its own names are cut short unless the model wrote them whole.
 */
export function concealerFor(
  args: unknown,
  carried: readonly Restriction[],
): Concealer | undefined {
  if (carried.every((one) => mayShow(one, "screen"))) return undefined;
  const written = jsonText(args).toLowerCase();
  const sources = new Set(carried.map(({ origin }) => origin.text));
  return (name) => {
    const [, kind, scope] = /^([^:]+):(.+?)\/?$/s.exec(name) ?? [];
    if (kind === undefined || scope === undefined || sources.has(name)) return name;
    if (written.includes(scope.toLowerCase())) return name;
    const [site = ""] = (kind === "url" && /^(\w+:\/\/)?[^/]+/.exec(scope)) || [];
    return site && written.includes(site) ? `url:${site}/(sealed)` : `${kind}:(sealed)`;
  };
}

export function concealed(decision: Decision, conceal: Concealer | undefined): Decision {
  if (conceal === undefined) return decision;
  const earlier = new Set(decision.lineage.map(({ origin }) => origin));
  const source = (one: Source) =>
    earlier.has(one.origin) ? one : { ...one, origin: conceal(one.origin) };
  const reasons = decision.reasons.map((reason) => {
    const [destination, from] = [
      reason.destination && conceal(reason.destination),
      reason.source && source(reason.source),
    ];
    const message = reason.message
      .replace(reason.destination ?? "", () => destination ?? "")
      .replace(reason.source?.origin ?? "", () => from?.origin ?? "");
    return { ...reason, destination, source: from, message };
  });
  return {
    ...decision,
    destinations: decision.destinations.map(conceal),
    origins: decision.origins.map(source),
    reasons,
    routes: decision.routes.filter(({ type }) => type !== "destinations"),
  };
}
