/** A literal; the literal pieces around each `*`; or null for `**`. */
export type Segment = string | readonly string[] | null;
export type Path = readonly Segment[];

/** Stands for a pattern's `*` in scope text. No value can hold it, so values stay literal. */
export const STAR = "\u0001";
export const GLOBSTAR = STAR + STAR;
export const ANY_SEGMENT: Segment = ["", ""];

export function toSegment(text: string): Segment {
  if (!text.includes(STAR)) return text;
  return text === GLOBSTAR ? null : text.split(STAR);
}

/** Prints a segment. A literal star is escaped, so that the text tells the two apart. */
export function segmentText(segment: Segment): string {
  if (segment === null) return "**";
  if (typeof segment !== "string") return segment.map(segmentText).join("*");
  return segment.includes("*") ? segment.replaceAll("*", "\\*") : segment;
}

function matches(pieces: readonly string[], text: string): boolean {
  const first = pieces[0] ?? "";
  const last = pieces.at(-1) ?? "";
  const end = text.length - last.length;
  if (end < first.length || !text.startsWith(first) || !text.endsWith(last)) return false;
  // The leftmost match of each piece is always as good as any, so nothing backtracks.
  let at = first.length;
  for (let index = 1; index < pieces.length - 1; index++) {
    const piece = pieces[index] ?? "";
    const found = text.indexOf(piece, at);
    at = found + piece.length;
    if (found < 0 || at > end) return false;
  }
  return true;
}

function segmentContains(outer: Segment | undefined, inner: Segment | undefined): boolean {
  if (outer == null || inner == null) return false;
  if (typeof outer === "string") return outer === inner;
  // An inner star is a character that only an outer star can take.
  return matches(outer, typeof inner === "string" ? inner : inner.join(STAR));
}

function segmentsOverlap(a: NonNullable<Segment>, b: NonNullable<Segment>): boolean {
  if (typeof b === "string") return segmentContains(a, b);
  if (typeof a === "string") return matches(b, a);
  const [aFirst = "", bFirst = "", aLast = "", bLast = ""] = [a[0], b[0], a.at(-1), b.at(-1)];
  return (
    (aFirst.startsWith(bFirst) || bFirst.startsWith(aFirst)) &&
    (aLast.endsWith(bLast) || bLast.endsWith(aLast))
  );
}

/** Whether everything that `inner` matches, `outer` matches. Where it cannot tell, it says no. */
export function pathContains(outer: Path, inner: Path): boolean {
  let o = 0;
  let i = 0;
  let lastGlobstar = -1;
  let resumeAt = 0;
  while (i < inner.length) {
    if (outer[o] === null) {
      if (o === outer.length - 1) return true;
      lastGlobstar = o++;
      resumeAt = i;
    } else if (segmentContains(outer[o], inner[i])) {
      o++;
      i++;
    } else if (lastGlobstar < 0) {
      return false;
    } else {
      o = lastGlobstar + 1;
      i = ++resumeAt;
    }
  }
  while (outer[o] === null) o++;
  return o === outer.length;
}

export function isLiteral(path: Path): path is readonly string[] {
  return path.every((segment) => typeof segment === "string");
}

/** Whether some resource matches both. */
export function pathsOverlap(a: Path, b: Path): boolean {
  if (isLiteral(b)) return pathContains(a, b);
  if (isLiteral(a)) return pathContains(b, a);
  // below[j]: whether the rest of `a`, past the current segment, overlaps `b` from j on.
  let below: boolean[] = [];
  for (let i = a.length; i >= 0; i--) {
    const row = new Array<boolean>(b.length + 2).fill(false);
    for (let j = b.length; j >= 0; j--) {
      const [x, y] = [a[i], b[j]];
      if (x === null || y === null) row[j] = below[j] === true || row[j + 1] === true;
      else if (x === undefined || y === undefined) row[j] = x === y;
      else row[j] = below[j + 1] === true && segmentsOverlap(x, y);
    }
    below = row;
  }
  return below[0] === true;
}

/** The segments before the first wildcard. */
export function literalPrefix(path: Path): readonly string[] {
  const end = path.findIndex((segment) => typeof segment !== "string");
  return (end < 0 ? path : path.slice(0, end)) as readonly string[];
}
