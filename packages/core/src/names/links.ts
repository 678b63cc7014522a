// The links in a text. These are judged as writes, so where the text leaves doubt they find more.
import { canResolve, looksLikeHost } from "./bare-name.ts";
import { mainReadings, type Spend, strayReadings, usualEnd } from "./link-readings.ts";
import { trimmed, unescaped } from "./link-text.ts";
import { withoutCode } from "./markdown-code.ts";
import { isMarkdown, type Renderer } from "./renderer.ts";

export { type Renderer, renderers } from "./renderer.ts";

/** Stands for the links of a word that has too many readings to list. Its host is in doubt. */
const ANYWHERE = "https://{anywhere}/";

const schemeStart =
  /https?:[\\/]*(?=[^\\/])|ftp:\/\/|(?<![\p{L}\p{N}/\\])[\\/]{2}(?=(?:[^/@]{0,64}@)?[\p{L}\p{N}\p{S}\p{M}\p{Cf}_[-]{1,64}[.:。][\p{L}\p{N}:]|\d{5}|0x)/iu;
const urlStart = new RegExp(String.raw`(?:${schemeStart.source})(?:www\.)?|www\.`, "giu");
/** The start of a word that every renderer takes as one URL, whatever other URL it holds. */
const plainUrl =
  /^[(<]?https?:\/\/(?:[a-z\d]+[.-]){1,32}[a-z]+(?:(?:[/?#=&+%.-]|:\/\/|\/\?)[a-zA-Z\d]+){0,64}[/=]/;

function wordsIn(text: string): string[] {
  return text.split(/[ \t\r\n]+/).filter((word) => /[.:&/\\]/.test(word));
}

/** Reads on from each place where a URL starts, in time that is linear in the word's length. */
function readUrls(word: string, from: number, read: (rest: string, spend: Spend) => string[]) {
  let left = 16 * word.length + 1024;
  const spend = (characters: number) => (left -= characters + 1) > 0;
  const links: string[] = [];
  for (const { index } of word.matchAll(urlStart)) {
    if (index > 1 && index <= from) continue;
    for (const link of read(word.slice(index), spend)) links.push(link);
    if (left <= 0) return [ANYWHERE];
  }
  return links;
}

/** How far into a word a URL is only a part of the one that starts it. */
function plainLength(word: string): number {
  return /&#?\w+;|&#/.test(word) ? 0 : (plainUrl.exec(word)?.[0].length ?? 0);
}

function bareNames(part: string): string[] {
  const schemeAt = part.search(schemeStart);
  const word = schemeAt < 0 ? part : part.slice(0, schemeAt);
  const links: string[] = [];
  for (const { 0: run, index } of word.matchAll(/[\p{L}\p{N}\p{M}_.-]+/gu)) {
    const [before, after] = [word.charAt(index - 1), word.slice(index + run.length)];
    // Part of a mail address or a path, or a call.
    if (/[@/\\]/.test(before) || /^[@(]|^\+[\w.+-]{0,64}@/.test(after)) continue;
    const hasPath = /^(:\d+)?[/?#]./.test(after);
    const host = hasPath ? run.replace(/^[._-]+/, "") : trimmed(run.replace(/^_+/, ""));
    if (!looksLikeHost(host, hasPath) || !canResolve(host)) continue;
    const port = /^:\d+/.exec(after)?.[0] ?? "";
    const link = host + (hasPath ? trimmed(after) : port);
    links.push(port ? `http://${link}` : link);
    if (hasPath) break;
  }
  return links;
}

const url = String.raw`(?:https?:)?\/\/[^\s<>"'\x60|\\()[\]]+`;
const label = String.raw`(?<![\\\]])\[[^[\]\\\x60<|\n]*\]`;
/** Markup that is complete, up to the end of the URL in it. */
const enclosed = new RegExp(
  [
    String.raw`\((?<=(?:${label}|\[!${label}\(${url}\)\])\()${url}\)`,
    String.raw`(?<!\\)\[${url}(?=\]\(${url}\))`,
    String.raw`(?<!\\)<https?:${url}>`,
    String.raw`(?<!\\)<[a-z]+(?: [a-z-]+="[^"<>|\x60\n]*"){1,16} ?\/?>`,
  ].join("|"),
  "gi",
);

const destination =
  /(?=\][(:][\s>]*(?:<([^<>]*)>|([^ \t\r\n()\]]*))|\b(?:src|(srcset)|href|action|poster|background)\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s>=]*)))/gi;

/** Targets that a renderer takes whole, but that do not start or end as a URL in prose does. */
function oddDestinations(text: string): string[] {
  return [...text.matchAll(destination)]
    .flatMap(([, angled, bare, isList, ...values]) => {
      const target = unescaped([angled, bare, ...values].join("")).trim();
      return isList ? target.split(/\s+|(?<=,)(?=[\\/]{2}|http)/i) : target;
    })
    .filter((target) => {
      const compact = target.replace(/[\s\p{Cc}]/gu, "");
      if (!/^(?:https?:|[\\/]{2}(?=.*[.。．｡%&\d[]))/i.test(compact)) return false;
      return /[\s|`"'<>]/.test(target) || target.search(schemeStart) !== 0;
    })
    .map((target) => target.replace(/^\/\//, "https://"));
}

const labelledUrl = /(<https?:\/\/[^\s<>|]+)\|(?=[^<>\n]*>)/gi;

/** The text in which this renderer looks for links. */
function proseOf(text: string, renderer: Renderer): string {
  if (renderer === "slack") return text.replace(labelledUrl, "$1> ");
  return isMarkdown(renderer) ? withoutCode(text) : text;
}

/** Each web URL in a text that the renderer would link or fetch. */
export function findLinks(text: string, renderer: Renderer = "any"): string[] {
  if (!/[.:&/\\]/.test(text)) return [];
  const prose = proseOf(text, renderer);
  const main = wordsIn(prose.replace(enclosed, "$& ")).flatMap((written) => {
    const word = unescaped(written);
    const bare = isMarkdown(renderer) ? [] : word.split(usualEnd).flatMap(bareNames);
    return [...bare, ...readUrls(word, plainLength(written), mainReadings)];
  });
  // An autolink keeps its entities and escapes, and other links have them resolved.
  const stray = wordsIn(prose).flatMap((written) =>
    [...new Set([written, unescaped(written)])].flatMap((word) => {
      const climbs = /[\\/](?:\.|%2e){2}/i.test(word);
      return readUrls(word, plainLength(written), (rest, spend) =>
        strayReadings(rest, climbs, spend),
      );
    }),
  );
  return [...new Set([...main, ...stray, ...oddDestinations(prose)])];
}
