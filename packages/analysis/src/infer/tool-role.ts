import { argumentsOf, isFreeText, takesAnything } from "@chaincaps/core/engine";
import type { CatalogTool } from "../catalog/catalog.ts";
import { switchesToChange } from "./argument-role.ts";
import { alsoNouns, changeVerbs, readVerbs } from "./verbs.ts";
import { withoutS, wordSet, wordsOf } from "./words.ts";

/** What a tool seems to do. It counts as a read only if something says so and nothing disagrees. */
export interface ToolRole {
  readonly does: "read" | "change" | "unknown";
  readonly evidence: "name" | "description" | "arguments" | "annotations" | "nothing";
  readonly verb: string | undefined;
  /** What it works on, in the singular. */
  readonly noun: string;
}

const joints = wordSet("and or then");
const prepositions = wordSet("by for in from with to of on as per at into");
const fillers = wordSet(`
  a an the all my me api mcp tool info information detail data content item many multiple one v1 v2`);

function nounOf(words: readonly string[], verb: string | undefined): string {
  const rest = words.filter((word, at) => word !== verb || at !== words.indexOf(verb));
  const end = rest.findIndex((word, at) => at > 0 && prepositions.has(word));
  const phrase = (end < 0 ? rest : rest.slice(0, end)).map(withoutS);
  return phrase.findLast((word) => !fillers.has(word) && /^[a-z\d]+$/.test(word)) ?? "any";
}

/** The verb of a name, and whether it changes things. */
function verbOf(
  words: readonly string[],
): { verb: string; changes: boolean; sure: boolean } | undefined {
  const at = words.findIndex((word) => readVerbs.has(word) || changeVerbs.has(word));
  const verb = words[at];
  if (verb === undefined) return undefined;
  const later = words.slice(at + 1);
  const second = later.find(
    (word, index) =>
      changeVerbs.has(word) && (!alsoNouns.has(word) || joints.has(later[index - 1] ?? "")),
  );
  const isReadVerb = readVerbs.has(verb);
  if (second && (isReadVerb || alsoNouns.has(verb)))
    return { verb: second, changes: true, sure: true };
  if (verb === "check" && /^(in|out|off)$/.test(later[0] ?? ""))
    return { verb, changes: true, sure: true };
  if (isReadVerb) return { verb, changes: false, sure: true };
  // "order_list" may list orders, and "share_list" may share a list.
  const reading = alsoNouns.has(verb) ? later.find((word) => readVerbs.has(word)) : undefined;
  return {
    verb,
    changes: true,
    sure: !reading && (at === 0 || later.length > 0 || !alsoNouns.has(verb)),
  };
}

const passiveChange =
  /\b(is|are|gets?|be|being) (\w+ly |also |then )?(marked|deleted|removed|sent|posted|published|uploaded|e?mailed|forwarded|created|saved|written|updated|consumed|charged|notified|archived|shared|logged|cleared|reset)\b/;
const clauseStart =
  /(?:^|[.;!\n]|:\s|\b(?:and|then|also|will|can|may|it|tool|optionally|automatically|by|while|before|after)\b)\s*(?=(\p{L}+)(?: (\p{L}+))?)/gu;
/** What the caller might do next is no effect of this tool. */
const advice =
  /\b(call this|(before|after|when) \p{L}+ing(?! (it|them)\b)(?<=\b(use|call|search|check)\b[^.\n]{0,120})|you (can|may|should|must) \p{L}+)/gu;
const objects = wordSet("a an the it them its their this that each all any every to as your");

function stemsOf(word: string): string[] {
  const bare = word.replace(/ing$/, "");
  const ing = bare === word ? [] : [bare, `${bare}e`, bare.slice(0, -1)];
  return [word, withoutS(word), word.replace(/s$/, ""), ...ing];
}

/** The verb by which a description admits to a side effect. */
function admittedChange(text: string): string | undefined {
  const description = text.replace(advice, "");
  for (const { 1: word = "", 2: next = "", index } of description.matchAll(clauseStart)) {
    const verb = stemsOf(word).find((stem) => changeVerbs.has(stem));
    if (verb && (!alsoNouns.has(verb) || objects.has(next))) return verb;
    if (verb && index === 0 && word !== verb && !/^(of|for|in)$/.test(next)) return verb;
  }
  return passiveChange.test(description) ? "change" : undefined;
}

export function roleOf(tool: CatalogTool): ToolRole {
  const words = wordsOf(tool.name);
  const description = (tool.description ?? "").trim().toLowerCase().slice(0, 4000);
  const named = verbOf(words);
  const sureVerb = named?.sure ? named.verb : undefined;
  const role = (does: ToolRole["does"], evidence: ToolRole["evidence"], verb = sureVerb) => ({
    does,
    evidence,
    verb,
    noun: nounOf(words, verb),
  });
  if (named?.changes && named.sure) return role("change", "name");
  if (argumentsOf(tool).some(switchesToChange)) return role("change", "arguments", "change");
  const admitted = admittedChange(description);
  if (admitted)
    return role("change", "description", named?.changes === false ? "change" : admitted);
  const { readOnlyHint, destructiveHint } = tool.annotations ?? {};
  if (readOnlyHint === false || (destructiveHint === true && readOnlyHint !== true)) {
    return role("change", "annotations", "change");
  }
  if (takesAnything(tool)) return role("unknown", "arguments");
  if (named?.changes === false) return role("read", "name");
  const opening = wordsOf(description.slice(0, 80)).slice(0, 1).flatMap(stemsOf);
  if (!opening.some((word) => readVerbs.has(word))) return role("unknown", "nothing");
  return role("read", "description", words.find((word) => readVerbs.has(word)) ?? "get");
}

export interface ReadModes {
  readonly argument: string;
  readonly values: readonly string[];
}

/** For a tool whose one `action` argument picks what it does, the choices that only read. */
export function readModesOf(tool: CatalogTool): ReadModes | undefined {
  const [mode, ...others] = argumentsOf(tool).filter(switchesToChange);
  if (
    !mode?.required ||
    mode.isList ||
    others.length > 0 ||
    !/^\w+$/.test(mode.path) ||
    mode.path === "result"
  )
    return;
  const isNamedAsRead = verbOf(wordsOf(tool.name))?.changes === false;
  const values = mode.choices.filter((choice) => {
    const named = verbOf(wordsOf(choice));
    return named ? !named.changes : isNamedAsRead;
  });
  return values.length > 0 ? { argument: mode.path, values } : undefined;
}

/**
 * Where a reading tool sends its query: to the public web, to some outsider whose answers may be
 * private, or to its own service.
 */
export function queryGoesTo({ name, description = "", annotations }: CatalogTool) {
  const words = wordsOf(name).join(" ");
  const all = `${words}. ${wordsOf(description.slice(0, 200)).join(" ")}`;
  const isWeb =
    /\b((web|internet) search|search(es|ing)? (on |across )?(the )?(\w+ )?(web|internet)\b(?! (app|analytic|log|hook)))/;
  if (isWeb.test(all) && !/\b(your (?!knowledge)|private|internal|history)/.test(all)) return "web";
  if (
    /\b(web|internet|online|google search|bing|duckduckgo|search engine|third party|external)\b/.test(
      all,
    )
  )
    return "outsider";
  const looksUp = /\b(search|query|lookup|find)\b/.test(words);
  return annotations?.openWorldHint === true && looksUp ? "service" : undefined;
}

/** Whether a tool that takes a URL gets what anyone would, and not a record by its link. */
export function readsPages({ name, description = "" }: CatalogTool): boolean {
  const all = wordsOf(`${name} ${description.slice(0, 200)}`).join(" ");
  const isPage =
    /\b(scrape|crawl|web ?(page|site)s?|internet|html|page content|(fetch\w*|read|get) (an? |the )?url)\b/;
  const isFetch = /^fetch( (page|content|markdown|te?xt|json|readable))?$/.test(
    wordsOf(name).join(" "),
  );
  return (
    (isFetch || isPage.test(all)) &&
    !/\b(authenticat\w+|logged|signed|private|internal|your)\b/.test(all)
  );
}

/** Whether what it returns is nobody's data, such as the time of day or a sum. */
export function isHarmless(tool: CatalogTool): boolean {
  const words = wordsOf(tool.name).filter((word) => word !== "get" && word !== "current");
  // The version of a document, or the sum of an account, is somebody's.
  const picksRecord = argumentsOf(tool).some(
    (one) =>
      (isFreeText(one) || /id$/i.test(one.name)) && !/zone|^tz$|format|locale/i.test(one.name),
  );
  return /^(time|date|day|datetime|timezone|version|sum)$/.test(words.join(" ")) && !picksRecord;
}

/** Whether a change seems to answer with more than it was given. */
export function answersWithData({ description = "" }: CatalogTool, { verb = "", noun }: ToolRole) {
  const about = description.trim().toLowerCase();
  const opening = stemsOf(wordsOf(about.slice(0, 80))[0] ?? "");
  if (/^(key|token|secret|credential|export|report|link|url|summary|backup)$/.test(noun))
    return true;
  // "message_history" sends no message.
  if (alsoNouns.has(verb) && opening.some((word) => readVerbs.has(word))) return true;
  if (alsoNouns.has(verb) && /^(history|inbox|transcript|status|thread|stat)$/.test(noun))
    return true;
  return /\breturns? (?!(the |an? |its )?(new(ly)?|created|id|confirmation|success))/.test(about);
}
