import type { SourceSpec } from "@chaincaps/core/engine";
import type { PackName } from "@chaincaps/packs";
import type { Guess } from "../infer/manifest.ts";
import { compiledPack } from "./match-packs.ts";

/** A guess, and how the scopes of its server's own records start. */
export interface PlacedGuess extends Guess {
  readonly place: string;
}

/** What the tools of a draft read and write. */
export interface Vocabulary {
  readonly packs: readonly PackName[];
  /** The kinds. */
  readonly reads: ReadonlySet<string>;
  readonly writes: ReadonlySet<string>;
  /** Whether some tool reads pages without saying which. */
  readonly readsAnyPage: boolean;
  readonly searchesTheWeb: boolean;
  /** Origins of private data, each with the places in its own service that it may go back to. */
  readonly services: ReadonlyMap<string, readonly string[]>;
  /** Destinations that guessed manifests name outright. */
  readonly destinations: readonly string[];
}

const kindOf = (template: string) => template.split(":", 1)[0] ?? "";
const sorted = (texts: readonly string[]) => [...new Set(texts)].sort();

/** A search or a query of a service shows its words to nobody but that service. */
function guessedServices(guesses: readonly PlacedGuess[]) {
  return [...Map.groupBy(guesses, ({ place }) => place)].flatMap(([place, its]) => {
    const queries = its
      .flatMap(({ writes }) => writes)
      .filter((text) => /^(db|query):/.test(text))
      .map((text) => (place && kindOf(text) === "query" ? `query:${place}**` : text));
    const origins = its
      .flatMap(({ reads }) => reads)
      .filter((text) => /^(data|action|db):/.test(text))
      .map((text) => (kindOf(text) === "db" ? text : `${kindOf(text)}:${place}**`));
    // Tools with no server's name may be of several services, and a database keeps what it is sent.
    const isOwn = (origin: string, query: string) =>
      place !== "" || kindOf(query) !== "db" || query === origin;
    return sorted(origins).map(
      (origin) => [origin, sorted(queries.filter((query) => isOwn(origin, query)))] as const,
    );
  });
}

/** A pack's own rule for private data knows nothing of the user's folders, or of asking. */
function packedServices(sources: readonly SourceSpec[]) {
  return sources.flatMap(({ location, budget: { allow, ask, seal } }) => {
    const places = allow.map(({ pattern }) => pattern.text);
    const isPlain = !seal && ask.length === 0 && allow.every(({ except }) => except.length === 0);
    if (!isPlain || !places.includes("display")) return [];
    return [[location.key, places.filter((place) => place !== "display")] as const];
  });
}

export function vocabularyOf(
  packs: readonly PackName[],
  guesses: readonly PlacedGuess[],
): Vocabulary {
  const manifests = packs.flatMap((pack) => [...compiledPack(pack).tools.manifests.values()]);
  const templates = (role: "reads" | "writes") => [
    ...manifests.flatMap((manifest) => manifest[role].map(({ text }) => text)),
    ...guesses.flatMap((guess) => guess[role]),
  ];
  const reads = [...templates("reads"), ...guesses.flatMap(({ mayRead = [] }) => mayRead)];
  const writes = templates("writes");
  const destinations = guesses
    .flatMap((guess) => guess.writes)
    .map((text) => text.replace(/^((data|action):.*?)\/\{.*/, "$1/**"))
    .filter((text) => !/\{|^(\w+:)?\*$/.test(text));
  return {
    packs,
    reads: new Set(reads.map(kindOf)),
    writes: new Set(writes.map(kindOf)),
    readsAnyPage: reads.includes("url:*"),
    searchesTheWeb: reads.includes("search:web"),
    services: new Map([
      ...guessedServices(guesses),
      ...packedServices(packs.flatMap((pack) => compiledPack(pack).sources)),
    ]),
    destinations: sorted(destinations),
  };
}
