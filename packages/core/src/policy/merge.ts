import { stableJson } from "../text/digest.ts";
import { isRecord, listOf, memo } from "../text/values.ts";
import type { Diagnostic } from "./diagnostic.ts";
import type { PolicyInput } from "./input.ts";
import type { Layer } from "./layers.ts";
import { Site } from "./site.ts";

type Section = "kinds" | "servers" | "budgets" | "sources" | "tools";

export interface Entry<S extends Section> {
  readonly key: string;
  /** Undefined where the shape was wrong, which is already reported. */
  readonly value: NonNullable<PolicyInput[S]>[string] | undefined;
  readonly layer: Layer;
  readonly site: Site;
}

/** The same text for values that differ only in order, or in one string against a list of one. */
export function meaningOf(value: unknown): string {
  const normal = (part: unknown): unknown => {
    if (typeof part === "string" || Array.isArray(part))
      return listOf<unknown>(part)
        .map((item) => (isRecord(item) ? meaningOf(item) : item))
        .sort();
    if (typeof part !== "object" || part === null) return part;
    return Object.fromEntries(Object.entries(part).map(([key, inner]) => [key, normal(inner)]));
  };
  return stableJson(normal(value));
}

/** Merges one section of all layers: an extending file's key replaces the same key. */
export class Merger {
  readonly #layers: readonly Layer[];
  readonly #diagnostics: Diagnostic[];

  constructor(layers: readonly Layer[], diagnostics: Diagnostic[]) {
    this.#layers = layers;
    this.#diagnostics = diagnostics;
  }

  /** For each key, the entries that no other replaces. `identify` says which keys are the same. */
  all<S extends Section>(
    section: S,
    identify: (entry: Entry<S>) => string,
  ): Map<string, Entry<S>[]> {
    const byKey = new Map<string, Entry<S>[]>();
    for (const layer of this.#layers) {
      for (const [key, value] of Object.entries(layer.input[section] ?? {})) {
        const site = new Site(layer.document, [section, key], this.#diagnostics);
        const entry = { key, value: value as Entry<S>["value"], layer, site };
        memo(byKey, identify(entry), () => []).push(entry);
      }
    }
    for (const [key, entries] of byKey) {
      if (entries.length === 1) continue;
      const standing = entries.filter(
        ({ layer }) => !entries.some((e) => e.layer.extended.has(layer)),
      );
      byKey.set(key, [
        ...new Map(standing.map((entry) => [meaningOf(entry.value), entry])).values(),
      ]);
    }
    return byKey;
  }

  /** Like {@link Merger.all}, but two files that disagree are a mistake, since order never matters. */
  one<S extends Section>(
    section: S,
    identify: (entry: Entry<S>) => string = (entry) => entry.key,
  ): Map<string, Entry<S>> {
    const merged = new Map<string, Entry<S>>();
    for (const [key, [first, ...others]] of this.all(section, identify)) {
      if (first) merged.set(key, { ...first, key });
      for (const other of others) {
        const message = `"${key}" is defined differently in ${first?.layer.document.file ?? ""}.`;
        const fix =
          section === "tools"
            ? "Tie each file to its server with { from: ..., server: NAME }, or define the tool in the file that extends both."
            : "Define it in the file that extends both.";
        other.site.report(message, fix, { key: true });
      }
    }
    return merged;
  }
}
