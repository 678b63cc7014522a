import type { Decision, Reason } from "../api/decision.ts";
import { revealTool } from "../api/reveal.ts";
import type { Bound, Budget } from "../budget/budget.ts";
import type { Restriction } from "../budget/restriction.ts";
import type { Source } from "../budget/source.ts";
import { staysPut } from "../kernel/call.ts";
import type { Verdict } from "../kernel/findings.ts";
import { fateOf, mayRelease, mayShow } from "../kernel/show.ts";
import { canonicalise } from "../names/canonical.ts";
import type { ScopeContext } from "../names/context.ts";
import { releasesOf } from "../plan/declassify.ts";
import type { Rulebook } from "../plan/rulebook.ts";
import { lexicalContext } from "../policy/compile.ts";
import type { Manifest } from "../policy/specs.ts";
import { STAR } from "../scope/glob.ts";
import type { Region } from "../scope/region.ts";
import type { Target } from "../scope/target.ts";
import { boundedMemo } from "../text/values.ts";

/** The mildest and the strictest verdict that fit what a log holds. */
export type Range = readonly [mildest: Verdict, strictest: Verdict];

/** A source that feeds a call, or with `sure` false one that may. */
export interface Feed {
  readonly source: Source;
  readonly sure: boolean;
}

export const ALLOWED: Range = ["allow", "allow"];
export const UNKNOWN: Range = ["allow", "deny"];

const order: readonly Verdict[] = ["allow", "ask", "deny"];
const REMEMBERED = 50_000;

export function stricter(a: Verdict, b: Verdict): Verdict {
  return order.indexOf(a) > order.indexOf(b) ? a : b;
}

function meet(ranges: readonly Range[]): Range {
  return ranges.reduce((a, b) => [stricter(a[0], b[0]), stricter(a[1], b[1])], ALLOWED);
}

const perhaps = ([, strictest]: Range): Range => ["allow", strictest];

export const keyOf = ({ origin, rule }: Source) => `${origin}\n${rule.key}`;

interface LoggedWrite extends Target {
  /** Without one, `$linked` does not serve its tool. */
  readonly hasCap: boolean;
}

/** A budget's finding that is logged as `ambiguous-argument`, since an argument in doubt brought it. */
export function isWidened({ code, source, destination }: Reason): boolean {
  return code === "ambiguous-argument" && (source ?? destination) !== undefined;
}

/** A log does not say what was `$named`, nor what lay in a folder, so both answers are tried. */
function rangeOf(budget: Budget, write: LoggedWrite, wasBlocked: boolean): Range {
  const verdict = (to: Target, mayBeBound: boolean): Verdict => {
    const isBound = (bound: Bound) => mayBeBound && (bound !== "linked" || write.hasCap);
    if (budget.allows(to, isBound)) return "allow";
    return budget.asks(to, isBound) ? "ask" : "deny";
  };
  const isFile = write.region.kind === "file";
  return [
    verdict(isFile && !write.region.isSingle ? { ...write, touches: () => false } : write, true),
    verdict(isFile && wasBlocked ? { ...write, touches: () => true } : write, false),
  ];
}

/** Judges single records of a log under one policy. */
export class RecordJudge {
  readonly #rules: Rulebook;
  readonly #asLogged: ScopeContext;
  readonly #regions = new Map<string, Region>();
  readonly #restrictions = new Map<string, readonly Restriction[] | null>();

  constructor(rules: Rulebook) {
    this.#rules = rules;
    // Logged names are canonical already: their links are resolved, and their digests made.
    const kinds = [...rules.kinds].map(
      ([name, kind]) => [name, { ...kind, digest: false }] as const,
    );
    this.#asLogged = lexicalContext(new Map(kinds), rules.files);
  }

  #region(name: string): Region {
    return boundedMemo(this.#regions, REMEMBERED, name, () => {
      const [, kind = name, text = ""] = /^([^:]+):(.*)$/s.exec(name) ?? [];
      const scope = text.replace(/\\?\*/g, (star) => (star === "*" ? STAR : "*"));
      const [target] = canonicalise(kind, scope, this.#asLogged, scope.includes(STAR));
      if (target === undefined) throw new RangeError("The name stands for no resource.");
      return target.region;
    });
  }

  manifestOf({ manifest }: Decision): Manifest | undefined {
    return manifest && this.#rules.policy.tools.manifests.get(manifest.key);
  }

  /** What the policy says of a source, or null if that takes a variable or the application. */
  restrictionsOf(source: Source): readonly Restriction[] | null {
    const { type, origin, rule } = source;
    return boundedMemo(this.#restrictions, REMEMBERED, keyOf(source), () => {
      try {
        if (type === "given") return null;
        if (type === "source") return this.#rules.restrictionsOn(this.#region(origin));
        const manifest = this.#rules.policy.tools.manifests.get(rule.key);
        const restriction = manifest && this.#rules.toolRestriction(manifest, type);
        return restriction ? [restriction] : [];
      } catch {
        return null;
      }
    });
  }

  #across({ source, sure }: Feed, test: (restriction: Restriction) => Range): Range {
    const ranges = this.restrictionsOf(source)?.map((restriction) => {
      // Of the rules that touch a region, the log vouches only for the one that it names.
      const isMet = restriction.origin.isSingle || restriction.rule.key === source.rule.key;
      return sure && isMet ? test(restriction) : perhaps(test(restriction));
    });
    return ranges ? meet(ranges) : UNKNOWN;
  }

  #target(decision: Decision, destination: string): LoggedWrite {
    const hasCap = this.manifestOf(decision)?.cap !== undefined;
    return { region: this.#region(destination), aliases: [], hasCap };
  }

  #write(decision: Decision, destination: string, feed: Feed): Range {
    const { source, sure } = feed;
    const blocked = decision.reasons.find(
      (one) => one.destination === destination && one.source && keyOf(one.source) === keyOf(source),
    );
    if (source.type === "given") {
      if (source.rule.key === "(unlabelled)" && destination !== "display")
        return sure ? ["deny", "deny"] : UNKNOWN;
      if (blocked) return blocked.askable ? ["ask", "ask"] : ["deny", "deny"];
      return decision.verdict === "allow" ? ALLOWED : UNKNOWN;
    }
    const write = this.#target(decision, destination);
    return this.#across(feed, ({ budget }) => rangeOf(budget, write, blocked !== undefined));
  }

  #writes(decision: Decision, destination: string, context: readonly Feed[]): Range {
    const { origins, reasons, server } = decision;
    const found = reasons.filter(
      (one) => one.destination === destination && one.through !== "conversation",
    );
    const isOwnServer = server !== undefined && destination === `server:${server}`;
    const write = this.#target(decision, destination);
    const { region } = write;
    const isRead =
      origins.some(({ origin }) => origin === destination) && staysPut({ region }, { region });
    // A read may go back to where it is, with its stored labels. A sealed argument may not, and
    // among a record's origins the two look alike.
    const isExempt = isOwnServer || (isRead && this.#rules.isStorage(region));
    const own = origins
      .filter(({ origin }) => !(isRead && origin === destination))
      .filter(() => !isExempt || decision.child !== undefined)
      .map((source) => ({ source, sure: !isExempt }));
    const guessed = found.flatMap(({ source }) => (source ? [{ source, sure: true }] : []));
    const exec = isOwnServer ? undefined : this.manifestOf(decision)?.exec;
    return meet([
      exec ? rangeOf(this.#rules.budget(exec), write, false) : ALLOWED,
      ...[...context, ...own, ...guessed].map((feed) => this.#write(decision, destination, feed)),
    ]);
  }

  #display(decision: Decision): Range {
    const { origins, reasons, tool, child, phase, enforced } = decision;
    // Shadow mode logs no verdict on context.
    if (phase === "context" && !enforced) return ALLOWED;
    // Only before a call is it still open whether its tool will release what it reads.
    const manifest = phase === "call" ? this.manifestOf(decision) : undefined;
    const barred = reasons.filter(
      (one) => one.code === "not-displayable" || (isWidened(one) && one.destination === undefined),
    );
    const isReveal = tool === revealTool.name;
    const test = (source: Source, mustShow: boolean, sure: boolean) =>
      source.type === "given"
        ? ALLOWED
        : this.#across({ source, sure }, (restriction) => {
            const releases = manifest && releasesOf(manifest, this.#rules);
            const passes = mustShow
              ? mayShow(restriction, "model")
              : fateOf([restriction]) !== "withheld" || mayRelease(releases, restriction);
            return passes ? ALLOWED : ["deny", "deny"];
          });
    // Where sealed values go in, a sealed value comes out, and their sources need no `display`.
    const carries = child !== undefined || reasons.some(({ through }) => through === "sealed");
    const own = carries && phase === "result" ? [] : origins;
    return meet([
      ...own.map((source) => test(source, isReveal || phase === "context", !carries)),
      ...barred.flatMap(({ source, through }) =>
        source ? [test(source, through === "sealed", true)] : [],
      ),
    ]);
  }

  /** `context` is what the conversation would have read by then. */
  judge(decision: Decision, context: readonly Feed[]): Range {
    try {
      const writes = decision.destinations.map((to) => this.#writes(decision, to, context));
      return meet([this.#display(decision), ...writes]);
    } catch {
      return UNKNOWN;
    }
  }
}
