import { ANY_SEGMENT, type Segment, STAR, toSegment } from "../scope/glob.ts";
import { Region } from "../scope/region.ts";
import { NO_ALIASES, type Target } from "../scope/target.ts";
import { AmbiguousScope } from "./context.ts";
import { canonicalHost } from "./host.ts";

const shape = /^(?:([^:/?#]+):\/\/)?([^/?#]*)([^?#]*)(.*)$/s;
const defaultPorts: Record<string, string> = { http: "80", https: "443" };

function head(scheme: string | undefined, authority: string): Segment[] {
  if (authority.includes("@")) throw new AmbiguousScope("has a user name before its host");
  const [, name = "", port = ""] = /^(\[[^\]]*\]|[^:]*)(?::(.*))?$/s.exec(authority) ?? [];
  const host = canonicalHost(name);
  const start = [host.includes(STAR) ? host.split(STAR) : host, scheme ?? ANY_SEGMENT];
  const usual = scheme === undefined ? undefined : defaultPorts[scheme];
  if (port === "") return [...start, usual ?? ANY_SEGMENT, "default"];
  if (port === STAR) return [...start, ANY_SEGMENT, ANY_SEGMENT];
  if (!/^\d{1,5}$/.test(port) || Number(port) > 65_535)
    throw new AmbiguousScope("has no valid port");
  const number = String(Number(port));
  if (usual === undefined) return [...start, number, ANY_SEGMENT];
  return [...start, number, number === usual ? "default" : "other"];
}

function decodeEscapes(segment: string): string {
  if (!segment.includes("%")) return segment;
  if (/%(25)*(2f|5c|[01][\da-f]|7f)/i.test(segment)) {
    throw new AmbiguousScope("has an encoded slash or control character in its path");
  }
  return segment.replace(/(%[\da-f]{2})+/gi, (run) => {
    try {
      // Reserved characters keep their escapes, which mean something else than the bare ones.
      return decodeURIComponent(run).replace(/[%:?#[\]@!$&'()*+,;=]/g, (reserved) => {
        return `%${reserved.charCodeAt(0).toString(16).toUpperCase()}`;
      });
    } catch {
      return run.toUpperCase();
    }
  });
}

/** Whether decoding again, trimming or folding widths would make a dot segment or a slash of it. */
function resemblesDots(segment: string): boolean {
  const lenient = segment
    .normalize("NFKC")
    .replace(/%(?:25){0,8}(?:u00)?(2e|3b|20)/gi, (_, hex: string) =>
      String.fromCharCode(parseInt(hex, 16)),
    );
  return /^\s*\.\.?\s*($|;)|[/\\]|%(c[01]|u)/i.test(lenient);
}

function pathSegments(path: string): string[] {
  if (path.includes("//")) throw new AmbiguousScope("has an empty segment in its path");
  const segments: string[] = [];
  const isPlain = !/[^\w./~-]/.test(path);
  for (const written of path.split("/")) {
    const segment = isPlain ? written : decodeEscapes(written);
    if (!isPlain && segment !== "." && segment !== ".." && resemblesDots(segment)) {
      throw new AmbiguousScope("has a segment that some servers read as a dot segment");
    }
    if (segment === "..") segments.pop();
    else if (segment !== "." && segment !== "") segments.push(segment);
  }
  return segments;
}

/** The path as a server sees it that decodes every escape and drops `;` parameters. */
function leniently(segment: string): string {
  return segment
    .replace(/;.*/s, "")
    .replace(/%([2-7][\dA-F])/g, (_, hex: string) => String.fromCharCode(parseInt(hex, 16)));
}

/** Whether a path is its segments and no more. Dot segments and needless escapes can hold data. */
function isPlainly(path: string, segments: readonly string[]): boolean {
  const plain = segments.map((segment) => `/${segment}`).join("");
  const written = path.replace(/\/$/, "");
  return written === plain || written === plain.replace(/[^!-~]+|["<>`{}|^]/g, encodeURI);
}

/** Runs a step of parsing, and says which region holds every reading if it finds doubt. */
function within<T>(region: Region | undefined, exact: Region | undefined, step: () => T): T {
  try {
    return step();
  } catch (error) {
    if (!(error instanceof AmbiguousScope) || region === undefined) throw error;
    const { problem, fix } = error;
    throw new AmbiguousScope(problem, fix, { region, aliases: [], doubt: { problem, exact } });
  }
}

function refuseBackslash(text: string): void {
  if (text.includes("\\")) throw new AmbiguousScope("has a backslash");
}

/** With `pattern`, a URL that has no path covers every path, and its query is ignored. */
export function canonicalUrl(scope: string, pattern: boolean): Target {
  const [, given, authority = "", path = "", query = ""] = shape.exec(scope) ?? [];
  // Without a plain scheme, a parser may take it for a file or for something else that is no page.
  const anyUrl = /^https?:/i.test(scope) ? Region.whole("url") : undefined;
  const start = within(anyUrl, undefined, () => {
    refuseBackslash(path === "" ? scope : authority);
    const scheme = given === STAR ? undefined : given?.toLowerCase();
    const isBareHost = pattern || (authority.includes(".") && !authority.includes(":"));
    if (given === undefined ? !isBareHost : !/^(https?)?$/.test(scheme ?? ""))
      throw new AmbiguousScope("is not an http or https URL");
    return head(scheme, authority);
  });
  const everyPath = new Region("url", [...start, null]);
  // No real query starts with a slash, so this region equals no other URL's.
  const exact = new Region("url", start, path + query);
  const segments = within(everyPath, exact, () => {
    refuseBackslash(scope);
    return pathSegments(path);
  });
  // A wildcard that a value pushed into the query says nothing about the path.
  if ((pattern && segments.length === 0) || (!pattern && query.includes(STAR)))
    return { region: everyPath, aliases: NO_ALIASES };
  const region = new Region("url", [...start, ...segments.map(toSegment)], pattern ? "" : query);
  const spelling = pattern || scope.includes(STAR) || isPlainly(path, segments) ? undefined : exact;
  if (!/[;%]/.test(path)) return { region, aliases: NO_ALIASES, spelling };
  const lenient = segments.map(leniently).filter(Boolean).map(toSegment);
  return { region, aliases: [new Region("url", [...start, ...lenient])], spelling };
}
