// A label keeps the budget that its source had when it was written, so no edit of the policy lifts it.
import { memoryStore, type Reason, type Source, type Store } from "@chaincaps/core";

/** As `guard.labels()` lists it. */
export interface StoredLabel {
  readonly resource: string;
  readonly sources: readonly Source[];
}

/** A store with another's labels and nothing else, which a replay may write to. */
export async function copyOfLabels(store: Store): Promise<Store> {
  const copy = memoryStore();
  // Resources and their lineages, but not the holds of calls that are running now.
  for (const [key, facts] of await store.findLabels({ keys: [], prefixes: ["/", "#"] }))
    await copy.addLabels([key], facts);
  return copy;
}

/** The segments of a canonical name up to its first wildcard, folded as labels are. */
function literalSegments(name: string): string[] {
  const segments = name.toLowerCase().split(/:\/*|\//);
  const wild = segments.findIndex((segment) => /(?<!\\)\*/.test(segment));
  return segments.slice(0, wild < 0 ? undefined : wild).filter(Boolean);
}

/** A read meets the labels on its resource and above it, and that of a region those beneath it too. */
function meets(origin: string, { resource }: StoredLabel): boolean {
  const [read, written] = [literalSegments(origin), literalSegments(resource)];
  const startsWith = (all: string[], start: string[]) => start.every((one, at) => one === all[at]);
  return startsWith(read, written) || (/(?<!\\)\*/.test(origin) && startsWith(written, read));
}

const carries = ({ sources }: StoredLabel, origin: string | undefined) =>
  sources.some((source) => source.origin === origin);

/**
 * The labels behind these reasons, and the reasons that are left without them. Each list of origins
 * is in the order in which they came in: a resource, and then the sources of its label.
 */
export function labelsBehind(
  reasons: readonly Reason[],
  lists: readonly (readonly string[])[],
  labels: readonly StoredLabel[],
): { forget: string[]; left: Reason[] } {
  const [read, met] = [new Set(["prompt"]), new Set<StoredLabel>()];
  for (const origins of lists) {
    const own: StoredLabel[] = [];
    for (const origin of origins) {
      if (own.some((label) => carries(label, origin))) continue;
      read.add(origin);
      own.push(...labels.filter((label) => meets(origin, label)));
    }
    for (const label of own) met.add(label);
  }
  const behind = [...met].filter((label) =>
    reasons.some(({ source }) => carries(label, source?.origin)),
  );
  const isOnlyStored = ({ source }: Reason) =>
    !read.has(source?.origin ?? "") && behind.some((label) => carries(label, source?.origin));
  return {
    forget: behind.map(({ resource }) => resource),
    left: reasons.filter((reason) => !isOnlyStored(reason)),
  };
}
