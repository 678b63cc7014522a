// Suffixes under which chat clients link a bare name. Two-letter ones count too, except those that
// are far more often a file's extension.
const commonSuffix =
  /^(com|net|org|edu|gov|mil|int|biz|info|pro|app|dev|xyz|top|site|online|shop|cloud|example|test|[a-z]{2}|xn--.+)$/i;
const fileExtension =
  /^(md|py|rs|sh|pl|ps|so|cc|ml|mk|am|in|ac|tf|js|ts|go|rb|cs|kt|hs|ex|db|gz|xz|id|el|vb|fs)$/i;
// Unlike the others, these are no country's domain, so nothing can be fetched from them.
const neverADomain = /^(js|ts|go|rb|cs|kt|hs|ex|db|gz|xz|el|vb|fs)$/i;

const entities: Record<string, string> = {
  amp: "&",
  colon: ":",
  sol: "/",
  period: ".",
  commat: "@",
  bsol: "\\",
  Tab: "",
  NewLine: "",
};

/** Undoes the entities and escapes through which Markdown and HTML can spell a link. */
function unescaped(text: string): string {
  return text
    .replace(/&(?:#x([\da-f]{1,8});?|#(\d{1,9});?|(\w{3,7});)/gi, (all, ...groups: unknown[]) => {
      const [hex, decimal, name] = groups as (string | undefined)[];
      if (name !== undefined) return entities[name] ?? all;
      const code = hex === undefined ? Number(decimal) : parseInt(hex, 16);
      if (code === 9 || code === 10 || code === 13) return "";
      return code > 0 && code <= 0x10ffff ? String.fromCodePoint(code) : all;
    })
    .replace(/\\([.:/_()-])/g, "$1");
}

function withoutClosingPunctuation(link: string): string {
  let unopened = link.split(")").length - link.split("(").length;
  let end = link.length;
  for (; end > 0; end--) {
    const last = link.charAt(end - 1);
    if (last === ")" ? unopened-- <= 0 : !".,;:!?'*_~]}’”»。，".includes(last)) break;
  }
  return link.slice(0, end);
}

function isBareLink(host: string, hasPath: boolean): boolean {
  const labels = host.split(".");
  const suffix = labels.at(-1) ?? "";
  if (labels.length < 2 || labels.includes("") || neverADomain.test(suffix)) return false;
  if (/^\d+(\.\d+){3}$/.test(host)) return hasPath;
  if (!/^(\p{L}{2,}|xn--.+)$/u.test(suffix)) return false;
  if (hasPath || (labels.length > 2 && labels[0]?.toLowerCase() === "www")) return true;
  return commonSuffix.test(suffix) && (labels.length > 2 || !fileExtension.test(suffix));
}

function bareLinks(word: string): string[] {
  const links: string[] = [];
  for (const { 0: run, index } of word.matchAll(/[\p{L}\p{N}\p{M}.-]+/gu)) {
    const [before, after] = [word.charAt(index - 1), word.slice(index + run.length)];
    // Part of a mail address, a path or an identifier.
    if (/[@/\\]/.test(before) || /^[@(]|^_\w|^\+[\w.+-]{0,64}@/.test(after)) continue;
    const hasPath = /^(:\d+)?[/?#]./.test(after);
    const host = hasPath ? run.replace(/^[.-]+/, "") : withoutClosingPunctuation(run);
    if (!isBareLink(host, hasPath)) continue;
    const port = /^:\d+/.exec(after)?.[0] ?? "";
    const link = host + (hasPath ? withoutClosingPunctuation(after) : port);
    links.push(port ? `http://${link}` : link);
    if (hasPath) break;
  }
  return links;
}

function linksInWord(word: string): string[] {
  const start =
    /https?:[\\/]*(?=[^\\/])|(?<=^|[(=':,])[\\/]{2}(?=[\p{L}\p{N}_[-]{1,64}[.:。][\p{L}\p{N}:]|\d{5}|0x)/iu.exec(
      word,
    );
  if (start === null) return word.includes(".") ? bareLinks(word) : [];
  const link = withoutClosingPunctuation(word.slice(start.index)).replace(
    /(?<=\/\/[\w.-]{1,253})['’]s$/,
    "",
  );
  const own = link.length > start[0].length ? [link.replace(/^\/\//, "https://")] : [];
  return [...bareLinks(word.slice(0, start.index)), ...own];
}

const destinations =
  /\]\(\s{0,8}(?:<([^<>]*)>|([^\s)\]]*))|\b(?:src|href|action|poster|background)\s{0,8}=\s{0,8}(?:"([^"]*)"|'([^']*)'|([^\s>]*))/gi;

/** Link targets that a renderer takes whole, but that hold a character at which words are cut. */
function oddDestinations(text: string): string[] {
  return [...text.matchAll(destinations)]
    .map((match) => match.slice(1).join("").trim())
    .filter(
      (target) =>
        /[\s|`"'<>]/.test(target) && /^(https?:|[\\/]{2})/i.test(target.replace(/\s/g, "")),
    )
    .map((target) => target.replace(/^\/\//, "https://"));
}

/** Each URL in a text that a common client would link or fetch. */
export function findLinks(text: string): string[] {
  if (!/[.:&/]/.test(text)) return [];
  const plain = unescaped(text);
  // A bracket or quote may end one link and start the next, as in [a](one)[b](two).
  const words = plain.split(/[\s<>"`|]+|\](?=[(:[])|(?<=[)',;])!?\[|[,;'](?=https?:|\/\/)/i);
  return [...new Set([...words.flatMap(linksInWord), ...oddDestinations(plain)])];
}
