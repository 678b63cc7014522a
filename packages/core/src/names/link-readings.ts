// Renderers agree on where a URL starts, but not on where it ends. Each function here takes the rest
// of a word, from the start of a URL.
import { canResolve } from "./bare-name.ts";
import { trimmed, unescaped } from "./link-text.ts";

/** A bracket or quote may end one link and start the next, as in [a](one)[b](two). */
export const usualEnd = /[\s<>"`|]|\](?=[(:[])|(?<=[)',;])!?\[|[,;'](?=https?:|\/\/)/i;

const scheme = /^(?:(?:https?|ftp):)?[\\/]*/i;
const wwwName = /^(www\.[\p{L}\p{N}\p{M}_.-]*)(?::\d+)?(?:[/?#].*)?/isu;
/** Where closing punctuation or markup could end a URL. An underscore within a word cannot. */
const possibleEnd =
  /(?<![?!.,:;'"])(?=[?!.,:;'"]*(?:$|[\s*~()[\]<>|`\\&$]|_(?![a-z\d]))|[,;!']|:\D)|(?<=[?!.,:;'"])$/gi;
/** More than the punctuation of a sentence. */
const data = /^[^<]{0,6}?[\p{L}\p{N}]{1,32}|^[^<]{7}/u;

/** Counts characters against what one word may cost. False once that is spent. */
export type Spend = (characters: number) => boolean;

/** A reading as a tool's argument would give it. */
function asUrl(reading: string): string {
  if (/^www\.[^/?#:]*:/i.test(reading)) return `http://${reading}`;
  return reading.replace(/^\/\//, "https://").replace(/^ftp:/i, "http:");
}

function hostOf(reading: string): string | undefined {
  // Renderers escape a backslash, which a browser would take for a slash.
  const rest = reading.replace(scheme, "").replaceAll("\\", "%5C");
  return URL.parse(`http://${rest}`)?.hostname.replace(/\.$/, "");
}

function upTo(end: RegExp, text: string): string {
  const at = text.search(end);
  return at < 0 ? text : text.slice(0, at);
}

/** The URL that a reader sees. */
function usualReading(text: string): string | undefined {
  const link = trimmed(text);
  const [named, name = ""] = wwwName.exec(link) ?? [];
  if (named !== undefined) return canResolve(trimmed(name)) ? trimmed(named) : undefined;
  if (/^(?:www|https?|ftp)?$/i.test(link.replace(scheme, ""))) return undefined;
  return link.replace(/(?<=\/\/[\w.-]{1,253})['’]s$/, "");
}

/**
 * The usual reading. GitHub's autolinks run on through quotes and bars, so where more follows a path
 * the start of that counts too: enough to tell it from the URL alone.
 */
export function mainReadings(rest: string, spend: Spend): string[] {
  const text = upTo(usualEnd, rest);
  const usual = spend(text.length) ? usualReading(text) : undefined;
  if (usual === undefined) return [];
  const hasPath = /[/?#]/.test(text.replace(scheme, ""));
  const more = hasPath ? data.exec(rest.slice(text.length))?.[0] : undefined;
  return (more === undefined ? [usual] : [usual, text + more]).map(asUrl);
}

/** The readings that lead to another host than the usual one, or all of them if the path `climbs`. */
export function strayReadings(rest: string, climbs: boolean, spend: Spend): string[] {
  const start = scheme.exec(rest)?.[0].length ?? 0;
  const hostEnd = start + upTo(/[/?#]/, rest.slice(start)).length;
  const part = climbs ? rest : rest.slice(0, hostEnd);
  if (!spend(part.length)) return [];
  const usual = usualReading(upTo(usualEnd, unescaped(rest.slice(0, hostEnd + 1))));
  const usualHost = usual && hostOf(usual);
  const links: string[] = [];
  for (const { index } of part.matchAll(possibleEnd)) {
    if (!spend(index)) break;
    const host = index > start ? hostOf(part.slice(0, index)) : undefined;
    if (host === undefined || !canResolve(host) || (host === usualHost && !climbs)) continue;
    const link =
      index === hostEnd ? part + upTo(/</, rest.slice(part.length)) : part.slice(0, index);
    if (spend(link.length)) links.push(asUrl(host === usualHost ? trimmed(link, "") : link));
  }
  return links;
}
