import { type CompiledPolicy, distance } from "@chaincaps/core/engine";
import { type Finding, isFromPack } from "./finding.ts";

/** One letter apart, or two swapped. Any further, and `role` would pass for `file`. */
export function isSlip(written: string, meant: string): boolean {
  const letters = (word: string) => word.split("").sort().join("");
  const apart = distance(written, meant);
  return meant.length > 2 && (apart === 1 || (apart === 2 && letters(written) === letters(meant)));
}

/** Kinds in manifests that no rule names, where a rule names one that is spelled nearly the same. */
export function misspelledKinds({ kinds, sources, prompt, tools }: CompiledPolicy): Finding[] {
  const ruled = [...sources, ...prompt].flatMap(({ pattern, budget }) =>
    [{ pattern }, ...budget.allow, ...budget.ask].map((one) => one.pattern.kind),
  );
  const known = new Set([...kinds.keys(), ...ruled, "file", "url", "email"]);
  return [...tools.manifests.values()]
    .filter(({ location }) => !isFromPack(location))
    .flatMap(({ reads, writes, location: rule }) =>
      [...new Set([...reads, ...writes].map(({ kind }) => kind))].flatMap((kind): Finding[] => {
        const meant = !known.has(kind) && ruled.find((other) => isSlip(kind, other));
        if (!meant) return [];
        const message = `${rule.key} names the kind "${kind}", which no source or budget does.`;
        const fix = `Did you mean the kind "${meant}"?`;
        return [{ code: "misspelled-kind", severity: "warning", message, fix, rule }];
      }),
    );
}
