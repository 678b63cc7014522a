import { statSync } from "node:fs";
import type { Decision, Source } from "@chaincaps/core";
import { memo } from "@chaincaps/core/engine";
import { lineStart, type Link, rememberedConversations } from "./format.ts";
import { readLines } from "./lines.ts";

/** The lineage that a conversation's later records in one chain go on from. */
interface Base {
  readonly sequence: number | undefined;
  /** With a hole for each source that stood in a damaged line. */
  readonly places: readonly (Source | undefined)[];
  readonly known: readonly Source[];
  wasReset?: boolean;
}

/** Past this many bases, it pays to look ahead for the chains that have ended. */
const mostBases = 10_000;

// A number, as a piece of a line would keep all the text that was read with it.
const bucketOf = (chain: string) => Number.parseInt(chain.slice(-7), 16);

/** For each chain, the last line that refers back; and how many lines there are so far. */
function lookAhead(path: string | URL): { last: Map<number, number>; lines: number } {
  const [last, starts] = [new Map<number, number>(), new RegExp(lineStart, "g")];
  let lines = 0;
  for (const text of readLines(path)) {
    lines++;
    if (!text.includes('"inherits"')) continue;
    for (const [, chain = ""] of text.matchAll(starts)) last.set(bucketOf(chain), lines);
  }
  return { last, lines };
}

function baseOf(sequence: number | undefined, places: Base["places"]): Base {
  const known = places.includes(undefined) ? places.filter(Boolean) : places;
  return { sequence, places, known: known as Source[] };
}

/** Stands in for a record that is lost. A lineage grows, so it began with the last one that we have. */
function standIn({ sequence, count }: Required<Link>["inherits"], earlier?: Base): Base {
  const isStart = earlier && !earlier.wasReset && earlier.places.length < count;
  const start = isStart && (earlier.sequence ?? 0) < sequence ? earlier.places : [];
  return baseOf(
    sequence,
    Array.from({ length: count }, (_, index) => start[index]),
  );
}

/** Puts lineages together again, in memory that does not grow with the log. */
export class Lineages {
  readonly #path: string | URL;
  readonly #chains = new Map<string, Map<string, Base>>();
  #added = 0;
  #ahead: ReturnType<typeof lookAhead> | undefined;

  constructor(path: string | URL) {
    this.#path = path;
  }

  /** Whether the line was written since we looked ahead, so that its base may have been dropped. */
  isBeyond(line: number): boolean {
    return this.#ahead !== undefined && line >= this.#ahead.lines + 1;
  }

  noteReset(conversation: string): void {
    for (const bases of this.#chains.values()) {
      const base = bases.get(conversation);
      if (base) base.wasReset = true;
    }
  }

  /** The record with its whole lineage. `onGap` is called for the first that misses a record. */
  complete(decision: Decision, link: Partial<Link>, line: number, onGap: () => void): Decision {
    const { chain = "", sequence, inherits } = link;
    const { conversation, lineage: own } = decision;
    if (!inherits) {
      if (own.length > 0 && chain) this.#keep(chain, conversation, baseOf(sequence, own), line);
      return decision;
    }
    const earlier = this.#chains.get(chain)?.get(conversation);
    let base = earlier;
    if (base?.sequence !== inherits.sequence || base.places.length < inherits.count) {
      onGap();
      base = standIn(inherits, earlier);
      // A line that is repeated or misplaced must not cost the later ones their base.
      if ((earlier?.sequence ?? 0) < inherits.sequence) this.#keep(chain, conversation, base, line);
    }
    if (own.length > 0 || inherits.count < base.places.length)
      base = baseOf(sequence, base.places.slice(0, inherits.count).concat(own));
    if (own.length > 0 && (earlier?.sequence ?? 0) < (sequence ?? 0))
      this.#keep(chain, conversation, base, line);
    const lostSources = base.places.length - base.known.length;
    return { ...decision, lineage: base.known, ...(lostSources > 0 && { lostSources }) };
  }

  #keep(chain: string, conversation: string, base: Base, line: number): void {
    if (this.#hasEnded(chain, line)) return;
    const bases = memo(this.#chains, chain, () => new Map<string, Base>());
    const isNew = !bases.delete(conversation);
    bases.set(conversation, base);
    if (bases.size > 2 * rememberedConversations) bases.delete(bases.keys().next().value ?? "");
    else if (isNew && ++this.#added % mostBases === 0) this.#dropEnded(line);
  }

  #hasEnded(chain: string, line: number): boolean {
    return this.#ahead !== undefined && (this.#ahead.last.get(bucketOf(chain)) ?? 0) < line;
  }

  #dropEnded(line: number): void {
    // A pipe can be read only once.
    if (!statSync(this.#path, { throwIfNoEntry: false })?.isFile()) return;
    this.#ahead ??= lookAhead(this.#path);
    for (const chain of this.#chains.keys())
      if (this.#hasEnded(chain, line)) this.#chains.delete(chain);
  }
}
