import { shortDigest } from "../text/digest.ts";
import { foldLoosely } from "./fold.ts";
import { isLiteral, type Path, pathContains, pathsOverlap, segmentText } from "./glob.ts";

/** A URL's path starts with its host, scheme, port and whether that port is the default. */
export const URL_HEAD = 4;

export type RegionJson = readonly [kind: string, path: Path, queryId?: string];

/** A set of resources of one kind, or with the kind `*` of all. One resource is a region too. */
export class Region {
  readonly kind: string;
  readonly path: Path;
  #query: string;
  #queryId: string | undefined;
  #loose: Path | undefined;
  #text: string | undefined;

  constructor(kind: string, path: Path, query = "") {
    this.kind = kind;
    this.path = path;
    this.#query = query;
  }

  static whole(kind: string): Region {
    return new Region(kind, [null]);
  }

  static fromJson([kind, path, queryId]: RegionJson): Region {
    const region = new Region(kind, path);
    region.#queryId = queryId;
    return region;
  }

  /** A URL's query and fragment as a digest, since they may hold data. */
  get queryId(): string {
    return (this.#queryId ??= this.#query && shortDigest(this.#query));
  }

  get isWhole(): boolean {
    return this.path.length === 1 && this.path[0] === null;
  }

  /** Whether this is one resource. A URL that leaves its scheme open still is. */
  get isSingle(): boolean {
    if (this.kind !== "url") return isLiteral(this.path);
    return this.path.every(
      (segment, at) => typeof segment === "string" || (at > 0 && at < URL_HEAD),
    );
  }

  /** The path in the form in which restrictions compare. */
  get loose(): Path {
    return (this.#loose ??= this.path.map((segment) =>
      typeof segment === "string" ? foldLoosely(segment) : segment && segment.map(foldLoosely),
    ));
  }

  /** The canonical name, without any query. */
  get text(): string {
    if (this.kind === "*" || this.kind === "display" || this.kind === "prompt") return this.kind;
    return (this.#text ??= `${this.kind}:${scopeText(this)}`);
  }

  /** Exact: for permissions. */
  contains(other: Region): boolean {
    return this.kind === "*" || (this.kind === other.kind && pathContains(this.path, other.path));
  }

  /** Loose: for restrictions. */
  touches(other: Region): boolean {
    if (this.kind === "*" || other.kind === "*") return true;
    return this.kind === other.kind && pathsOverlap(this.loose, other.loose);
  }

  /** Like `contains`, but a single URL covers only its own query. */
  containsWithQuery(other: Region): boolean {
    if (!this.contains(other)) return false;
    if (this.kind !== "url" || !this.isSingle) return true;
    return (this.#query !== "" && this.#query === other.#query) || this.queryId === other.queryId;
  }

  withPath(path: Path): Region {
    return new Region(this.kind, path);
  }

  /** This region and everything beneath it. */
  andBeneath(): Region {
    return this.path.at(-1) === null ? this : this.withPath([...this.path, null]);
  }

  toJson({ query = false } = {}): RegionJson {
    return query && this.queryId ? [this.kind, this.path, this.queryId] : [this.kind, this.path];
  }
}

export const EVERYTHING = Region.whole("*");
export const DISPLAY = new Region("display", []);
export const PROMPT = new Region("prompt", []);

function scopeText({ kind, path, isWhole }: Region): string {
  if (isWhole) return "*";
  const parts = path.map(segmentText);
  if (kind === "url") {
    const [host = "", scheme = "", port = "", ports] = parts;
    const authority = ports === "default" ? host : `${host}:${port}`;
    return `${scheme === "*" ? "" : `${scheme}://`}${authority}/${parts.slice(URL_HEAD).join("/")}`;
  }
  const rooted = kind !== "file" || path[0] === null || /^([a-z]:$|\/\/)/.test(parts[0] ?? "");
  return (rooted ? "" : "/") + parts.join("/");
}
