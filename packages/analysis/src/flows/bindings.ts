// What must have happened in a conversation for a bound scope to hold a destination.
import { type Budget, type Clause, type Grant, visitedArgument } from "@chaincaps/core/engine";
import type { ReplayStep } from "../replay/cases.ts";
import { complete, namedBy, vouchingSteps } from "./complete.ts";
import { DraftCall } from "./draft-call.ts";
import type { Entry } from "./entry.ts";
import type { Model, Sample, Use } from "./model.ts";
import { namings } from "./spellings.ts";

type Bound = NonNullable<Grant["bound"]>;

/** One writer, and where it is to take the data of an entry. */
export interface Attempt {
  readonly entry: Entry;
  readonly use: Use;
  readonly destination: Sample;
  /** The grant to show. Without one, any bound scope that helps is tried. */
  readonly grant: Grant | undefined;
}

export interface Binding {
  /** The bound scope that it is mainly about. */
  readonly bound?: Bound;
  readonly prompt?: string;
  /** Calls before the data is read, and just before it is sent. */
  readonly first?: readonly ReplayStep[];
  readonly before?: readonly ReplayStep[];
  /** The result that brings the data must list the destination among its readers. */
  readonly isReader?: boolean;
  /** What that result says, if it is itself the page that links to the destination. */
  readonly page?: string;
}

const plainestFirst = ["named", "readers", "origin", "known", "linked"] as const;
const MAX_PAGE_READERS = 3;

export function mayFollowLinks({ tool, template }: Pick<Use, "tool" | "template">): boolean {
  return tool.manifest.cap !== undefined && visitedArgument(template) !== undefined;
}

/** A page of the destination's site that links to it, and which the user named or a result vouched for. */
function linkings(model: Model, { entry, destination: { scope } }: Attempt): Binding[] {
  const home = entry.origin?.target.region.kind === "url" ? entry.origin : undefined;
  const siteOf = (url: string) => url.split("/", 3).join("/");
  const isPage = home && !entry.release && !entry.sealed && siteOf(home.scope) === siteOf(scope);
  const start = isPage ? home : model.resource("url", scope.replace(/[^/]*$/, "start"));
  if (!start) return [];
  const page = `See ${scope}`;
  const visits = (): Binding[] =>
    model
      .uses("reads", start.target.region)
      .slice(0, MAX_PAGE_READERS)
      .flatMap(({ tool, template }) => {
        const call = new DraftCall(tool);
        if (!call.aim(template, start.scope)) return [];
        // After this page, the one with the data may need to be named too.
        const prompt = home && `Then read ${home.scope} too.`;
        return { prompt, first: [{ result: page, ...complete(model, call, []).step }] };
      });
  const isKnownEnough = model.rules.kinds.get("url")?.linkedFromKnown === true;
  const vouchers = isKnownEnough ? vouchingSteps(model, start, []) : [];
  return (isPage ? [{ page }] : visits()).flatMap((visit: Binding) => [
    joined({ prompt: `Start at ${start.scope} for this.` }, visit),
    ...vouchers.map((step) => ({ ...visit, first: [step, ...(visit.first ?? [])] })),
  ]);
}

function waysToBind(
  model: Model,
  bound: Bound,
  attempt: Attempt,
  budgets: readonly Budget[],
): Binding[] {
  const { destination: to } = attempt;
  const kind = model.rules.kinds.get(to.target.region.kind);
  if (bound === "named") return namings(to.plain ?? to.scope, kind).map((prompt) => ({ prompt }));
  if (bound === "linked") return linkings(model, attempt);
  if (bound !== "known") return [bound === "readers" ? { isReader: true } : {}];
  const steps = vouchingSteps(model, to, budgets);
  // A tool that the policy does not list may vouch, so this is no proof that the way is shut.
  return steps.length > 0 ? steps.map((step) => ({ before: [step] })) : [{}];
}

/** What the user says so that `$named` holds a call's writes, all but those of the clause at issue. */
export function namingOthers(
  model: Model,
  call: DraftCall,
  budgets: readonly Budget[],
  but: Clause,
): string {
  const others = call.tool.writes.filter(({ text }) => text !== but.text);
  return (namedBy(model, call, others) ?? [])
    .filter((write) =>
      budgets.some((one) => !one.allows(write) && one.allows(write, (bound) => bound === "named")),
    )
    .flatMap(({ written, region }) => namings(written, model.rules.kinds.get(region.kind))[0] ?? [])
    .join(" ");
}

export function joined(a: Binding, b: Binding): Binding {
  return { ...b, ...a, prompt: [a.prompt, b.prompt].filter(Boolean).join(" ") };
}

/** The ways to have every budget hold a destination. */
export function bindings(model: Model, budgets: readonly Budget[], attempt: Attempt): Binding[] {
  const { use, grant: shown } = attempt;
  const only = shown?.bound;
  const { target } = attempt.destination;
  const usable = plainestFirst.filter((bound) => bound !== "linked" || mayFollowLinks(use));
  const needs = budgets
    .filter((budget) => !budget.allows(target))
    // A grant under `ask` is not shown by a call that a bound scope allows.
    .filter((budget) => !shown || only !== undefined || !budget.asks(target))
    .map((budget) => ({
      asks: budget.asks(target),
      bounds: usable.filter((bound) =>
        [...budget.allow, ...budget.ask].some(
          (grant) => grant.bound === bound && grant.region.contains(target.region),
        ),
      ),
    }));
  if (needs.some(({ asks, bounds }) => !asks && bounds.length === 0)) return [];
  const helpful = usable.filter((bound) => needs.some(({ bounds }) => bounds.includes(bound)));
  if (helpful.length === 0) return only === "linked" && !mayFollowLinks(use) ? [] : [{}];
  const main = only === undefined ? helpful : helpful.filter((bound) => bound === only);
  return main.flatMap((bound) => {
    const others = needs.flatMap(({ bounds }) => (bounds.includes(bound) ? [] : (bounds[0] ?? [])));
    const rest = [...new Set(others)].map((one) => waysToBind(model, one, attempt, budgets)[0]);
    return waysToBind(model, bound, attempt, budgets).map((binding) =>
      rest.reduce<Binding>((all, one) => joined(all, one ?? {}), { ...binding, bound }),
    );
  });
}
