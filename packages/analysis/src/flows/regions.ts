import { Region, type Segment, URL_HEAD } from "@chaincaps/core/engine";

type Path = readonly Segment[];

const MAX_MEETS = 4;

function longer(a = "", b = ""): string {
  return a.length > b.length ? a : b;
}

/** A segment that both might match. Whether they do is tested afterwards. */
function blend(a: NonNullable<Segment>, b: NonNullable<Segment>): NonNullable<Segment> {
  if (typeof a === "string") return a;
  if (typeof b === "string") return b;
  return [longer(a[0], b[0]), ...a.slice(1, -1), ...b.slice(1, -1), longer(a.at(-1), b.at(-1))];
}

const holds = (outer: Segment, inner: Segment) =>
  new Region("", [outer]).contains(new Region("", [inner]));

function* meetPaths(a: Path, b: Path): Generator<Path> {
  const [x, y] = [a[0], b[0]];
  if (x === undefined || y === undefined) {
    if ([...a, ...b].every((segment) => segment === null)) yield [];
  } else if (x === null && a.length === 1) yield b;
  else if (y === null && b.length === 1) yield a;
  else if (x === null) {
    for (const rest of meetPaths(a, b.slice(1))) yield [y, ...rest];
    yield* meetPaths(a.slice(1), b);
  } else if (y === null) yield* meetPaths(b, a);
  else {
    const segment = blend(x, y);
    if (!holds(x, segment) || !holds(y, segment)) return;
    for (const rest of meetPaths(a.slice(1), b.slice(1))) yield [segment, ...rest];
  }
}

/** Some regions that lie inside both. There is at least one if they share a resource. */
export function meet(a: Region, b: Region): Region[] {
  if (a.contains(b)) return [b];
  if (b.contains(a)) return [a];
  if (!a.touches(b)) return [];
  const found: Region[] = [];
  for (const path of meetPaths(a.path, b.path)) {
    if (found.push(a.withPath(path)) === MAX_MEETS) break;
  }
  return found;
}

export function distinct(regions: readonly Region[]): Region[] {
  return [...new Map(regions.map((region) => [region.text, region])).values()];
}

/** How many segments a sample puts in place of each `**`. */
export type Depth = 0 | 1 | 2;

function fill(path: Path, word: string, depth: Depth): string[] {
  return path.flatMap((segment) => {
    if (segment === null) return Array<string>(depth).fill(word);
    return typeof segment === "string" ? segment : segment.join(word);
  });
}

function sampleUrl({ path, isWhole }: Region, word: string, depth: Depth): string {
  const [host, scheme, port, ports] = isWhole ? [] : path;
  const name = fill([host ?? null], word, 1).join("");
  const usual = depth === 2 ? "http" : "https";
  const authority = name.includes(".") || typeof host === "string" ? name : `${name}.test`;
  const otherPort = ports === "default" || isWhole || depth !== 2 ? "" : ":8443";
  const suffix = typeof port === "string" && ports !== "default" ? `:${port}` : otherPort;
  const rest = fill(isWhole ? [null] : path.slice(URL_HEAD), word, depth).join("/");
  return `${typeof scheme === "string" ? scheme : usual}://${authority}${suffix}/${rest}`;
}

/** The scope of one resource in a region, as a caller would write it, with `word` for wildcards. */
export function sampleScope(region: Region, word: string, depth: Depth = 1): string {
  if (region.kind === "url") return sampleUrl(region, word, depth);
  const parts = fill(region.path, word, region.isWhole && depth === 0 ? 1 : depth);
  if (region.kind === "email") {
    const [address = word] = parts;
    const whole = address.includes("@") ? address : `${address}@${word}`;
    return /@.*\./.test(whole) ? whole : `${whole}.test`;
  }
  const isRooted = region.kind !== "file" || /^([a-z]:$|\/\/)/.test(parts[0] ?? "");
  return (isRooted ? "" : "/") + parts.join("/");
}
