import { type Argument, argumentsOf, isFreeText } from "@chaincaps/core/engine";
import type { CatalogTool } from "../catalog/catalog.ts";
import { changeVerbs, payVerbs, runVerbs } from "./verbs.ts";
import { withoutS, wordSet, wordsOf } from "./words.ts";

/** What an argument seems to name or hold. */
export type ArgumentRole =
  | "code"
  | "sql"
  | "url"
  | "email"
  | "phone"
  | "payee"
  | "person"
  | "member"
  | "channel"
  | "repo"
  | "path"
  | "folder"
  | "output-path"
  | "attachment"
  | "outlet"
  | "password"
  | "text";

interface Clues {
  readonly argument: Argument;
  /** Of its name, in the singular. */
  readonly words: readonly string[];
  /** The last of them that says what it is. */
  readonly head: string;
  readonly about: string;
  readonly toolWords: readonly string[];
  readonly toolAbout: string;
  readonly siblings: readonly string[];
}

const vague = wordSet("id name list address addresse number value string str");
const people = wordSet("to recipient receiver participant attendee invitee guest addressee");
const paths = wordSet("path file filename filepath dir directory folder cwd outfile");
const outputs = wordSet("output out outfile save dest destination target export download dst new");
const texts = wordSet("body text message content comment html markdown caption status block");
const textForms = wordSet("plain raw rich md template part");
const remoteHomes = wordSet("repo repository bucket project drive site container pod vault");

function isCode({ words, head, about, toolWords }: Clues): boolean {
  if (words.length > 2 || words.includes("id")) return false;
  if (/^(command|cmd|javascript|js|argv)$/.test(head)) return true;
  if (!/^(code|script|function|expression|program)$/.test(head)) return false;
  const runs = toolWords.some((word) => runVerbs.has(word));
  return runs || head === "script" || /python|javascript|execut|\brun\b|evaluat/.test(about);
}

function isSql({ words, head, about, toolWords, toolAbout }: Clues): boolean {
  if (/^(sql|cypher|graphql|gql|mutation)$/.test(head) || words[0] === "sql") return true;
  if (!/^(query|statement|pipeline|q)$/.test(head) || words.includes("id")) return false;
  const all = `${about} ${toolWords.join(" ")} ${toolWords.includes("search") ? "" : toolAbout}`;
  return /\b(\w*sql(ite)?|cypher|graphql|database|db|postgres\w*|aggregat\w+)\b/.test(all);
}

function isUrl({ argument, words, head, about }: Clues): boolean {
  if (/^(uri|url|iri|hostname)/.test(argument.format ?? "")) return true;
  if (words.at(-1) === "id") return false;
  if (/^(url|uri|link|href|webhook|endpoint|callback|website|webpage)$/.test(head)) return true;
  if (/^(host|hostname|domain|ip|proxy)$/.test(head) && words.length === 1) return true;
  return /^(the |an? )?(\w+ )?(url|uri|webhook)s?\b/.test(about) && !/\bid\b/.test(about);
}

function addressee(clues: Clues): ArgumentRole | undefined {
  const { argument, words, head, about, toolWords, toolAbout, siblings } = clues;
  const isId = words.at(-1) === "id";
  // These hold the id of a message, and who wrote a commit.
  if (words.join(" ").startsWith("in reply") || argument.path.startsWith("author."))
    return undefined;
  if (argument.format === "email" || /^b?cc$/.test(head)) return "email";
  if (/^(email|mail)$/.test(head) && !isId) return words.includes("from") ? undefined : "email";
  if (/^(phone|mobile|msisdn|fax)$/.test(head)) return "phone";
  if (/^(iban|payee|beneficiary)$/.test(head)) return "payee";
  const pays = siblings.includes("amount") || toolWords.some((word) => payVerbs.has(word));
  const points = /^(to|destination|target|dest)$/.test(words[0] ?? "");
  if (pays && (people.has(head) || (points && /^(account|wallet|destination)$/.test(head)))) {
    return "payee";
  }
  const givesAccess = toolWords.some((word) => /^(add|invite|grant|share)$/.test(word));
  if (givesAccess && /^(user|username|member|collaborator)$/.test(head)) return "member";
  if (!people.has(head)) return undefined;
  const isRange = /\b(date|time|status|state|currency|language|index|line|path|version)/;
  if (head === "to" && (isRange.test(about) || argument.format?.startsWith("date")))
    return undefined;
  if (/\b(phone|sms|e\.164)/.test(`${about} ${toolWords.join(" ")}`)) return "phone";
  const mails = /mail/.test(about) || /mail/.test(`${toolWords.join(" ")} ${toolAbout}`);
  if (mails || siblings.includes("cc")) return "email";
  return /^(upload|publish|export)$/.test(words[0] ?? "") ? "outlet" : "person";
}

/** The folder that a tool works in, such as a repository on this machine. */
function isBaseFolder({ argument, words, head, toolWords }: Clues): boolean {
  if (argument.isList || argument.path !== argument.name) return false;
  const name = words.join(" ");
  if (
    /^(cwd|workdir|(repo|repository|project|workspace|work|working|root|base) (path|dir|directory|root))$/.test(
      name,
    )
  )
    return true;
  return (
    toolWords.includes("git") &&
    !toolWords.includes("clone") &&
    name === head &&
    /^(path|dir|directory)$/.test(name)
  );
}

function pathRole({ argument, words, head, about, toolWords, siblings }: Clues) {
  const movesFiles = toolWords.some((word) => paths.has(withoutS(word)));
  const isEnd = /^(source|src|destination|dest|dst|target|output|out|to)$/.test(head);
  const saves = /\b(save[sd]?|writ(e|es|ten)|output|export(ed)?|store[sd]?)\b/.test(about);
  const speaksOfPath =
    /\b(path|directory|disk|local)\b/.test(about) || (saves && /file/.test(about));
  const isPath = paths.has(head) || (isEnd && (movesFiles || speaksOfPath));
  if (!isPath || words.at(-1) === "id" || /\b(json|api|url|dot) ?path|\bid\b/.test(about)) return;
  if (siblings.includes("url") && /^(include|exclude|select)$/.test(words[0] ?? "")) return;
  // It is only what the recipient sees.
  if (/attachments?\.(file_?)?name$/i.test(argument.path)) return;
  const isOutput = saves || head === "to" || words.some((word) => outputs.has(word));
  if (isOutput) return "output-path";
  // A tool that uploads, and is given no content, takes it from this machine.
  const uploads = toolWords.some((word) => /^(upload|attach)$/.test(word));
  if (uploads && !siblings.some((name) => /^(content|data|body|base64|text)$/.test(name)))
    return "path";
  // A name inside a repository or bucket is no file of this machine.
  const isRemote = siblings.some((name) => remoteHomes.has(name));
  if (isRemote && !/\blocal/.test(`${words.join(" ")} ${about}`)) return;
  const isBareName = /^(filename|folder)$/.test(head) || words.at(-1) === "name";
  if (!isBareName || speaksOfPath) return "path";
  // An optional file name on a tool that is not about files is where it puts its answer.
  return argument.required || movesFiles || head === "folder" ? undefined : "output-path";
}

/** Somewhere that a tool sends to, of no kind that we know, as in `export_to` or `deliver.target`. */
function isOutlet({ argument, head }: Clues): boolean {
  const sends = /\b(send|notify|deliver|forward|upload|publish|export)\b/;
  const isPlace = /^(to|target|destination|dest|sink|bucket|topic|queue|notify|forward)$/.test(
    head,
  );
  return isPlace && sends.test(wordsOf(argument.path).join(" "));
}

/** Whoever chooses a new password can get in, so it is a destination like any other. */
function isNewPassword({ words, head, toolWords }: Clues): boolean {
  if (!/^pass(word|phrase|code)$/.test(head) || /^(old|current)$/.test(words[0] ?? ""))
    return false;
  const sets = toolWords.some((word) => /^(set|update|change|reset)$/.test(word));
  return sets && (words[0] === "new" || toolWords.includes(head));
}

function roleFrom(clues: Clues): ArgumentRole | undefined {
  const { argument, head, words, siblings } = clues;
  if (head === "attachment" && words.at(-1) !== "id" && !argument.types.includes("boolean")) {
    return "attachment";
  }
  const isChannel = /^(channel|room|chat)$/.test(head);
  if (!isFreeText(argument)) return isChannel && words.at(-1) === "id" ? "channel" : undefined;
  if (isSql(clues)) return "sql";
  if (isCode(clues)) return "code";
  if (isUrl(clues)) return "url";
  if (isNewPassword(clues)) return "password";
  if (isChannel) return "channel";
  if (argument.path === "repo" && siblings.includes("owner")) return "repo";
  if (isBaseFolder(clues) && !/\b(url|remote|namespace)/.test(clues.about)) return "folder";
  const last = words.findLast((word) => !textForms.has(word)) ?? "";
  const isText = texts.has(last) && (head !== "status" || /text/.test(clues.about));
  const other = isOutlet(clues) ? "outlet" : isText ? "text" : undefined;
  return pathRole(clues) ?? addressee(clues) ?? other;
}

const headOf = (words: readonly string[]) =>
  words.findLast((word) => !vague.has(word)) ?? words.at(-1) ?? "";

/** The arguments of a tool that seem to have a role. */
export function argumentRoles(tool: CatalogTool): Map<Argument, ArgumentRole> {
  const all = argumentsOf(tool);
  const namesOf = ({ name }: Argument) => wordsOf(name).map(withoutS);
  const common = {
    toolWords: wordsOf(tool.name),
    toolAbout: (tool.description ?? "").toLowerCase().slice(0, 300),
    siblings: all.filter((one) => one.path === one.name).map((one) => headOf(namesOf(one))),
  };
  const roles = new Map<Argument, ArgumentRole>();
  const known = new Set(all.map(({ path }) => path));
  // Beside an address, a name is only what mail clients show.
  const isLabel = ({ path }: Argument) =>
    path.endsWith(".name") &&
    ["address", "email"].some((field) => known.has(path.replace(/name$/, field)));
  for (const argument of all.filter((one) => !isLabel(one))) {
    // A field called "address" takes its meaning from what holds it, as in recipients.address.
    const own = namesOf(argument);
    const isVague = own.every((word) => vague.has(word));
    const words = isVague ? wordsOf(argument.path).map(withoutS) : own;
    const about = argument.description.toLowerCase().slice(0, 300);
    const role = roleFrom({ ...common, argument, words, head: headOf(words), about });
    if (role) roles.set(argument, role);
  }
  return roles;
}

/** The arguments in which a tool that requests a URL sends more than that URL. */
export function requestParts(tool: CatalogTool): Argument[] {
  const part = /^(header|cookie|body|data|payload|form|json|param|parameter|action|step)$/;
  return argumentsOf(tool).filter(
    (one) =>
      one.path === one.name &&
      (isFreeText(one) || one.types.includes("object")) &&
      wordsOf(one.name).some((word) => part.test(withoutS(word))),
  );
}

/** Whether an argument of no certain role may be given a URL, which the tool would then request. */
export function mayLocate(argument: Argument): boolean {
  const locator =
    /^(source|src|target|origin|input|location|address|site|page|feed|resource|document|image|video)$/;
  const isNamed = locator.test(withoutS(wordsOf(argument.name).at(-1) ?? ""));
  return isFreeText(argument) && (isNamed || /\bur[il]s?\b|https?:/i.test(argument.description));
}

/** Whether a tool that otherwise reads would send something to this address, not search by it. */
export function isDelivery({ name, path, description }: Argument): boolean {
  const delivers = /\b(send|sends|notif\w+|deliver\w*|forward\w*|be (sent|e?mailed))\b/i;
  return delivers.test(`${wordsOf(path).join(" ")} ${description}`) || /^b?cc$/i.test(name);
}

/** Whether it lets a caller switch the tool to something that changes things. */
export function switchesToChange(argument: Argument): boolean {
  const [first = "", ...rest] = wordsOf(argument.name);
  const acts = (text: string) => changeVerbs.has(wordsOf(text)[0] ?? "") && !/^download/.test(text);
  if (argument.types.includes("boolean")) {
    const verb = /^(auto|and|also|should|do|force)$/.test(first) ? (rest[0] ?? first) : first;
    return changeVerbs.has(verb) && !/^(follow|new|log|link|type|text|complete)$/.test(verb);
  }
  if (!/^(action|operation|op|method|command|mode|verb)$/.test(rest.at(-1) ?? first)) return false;
  return argument.choices.length > 0
    ? argument.choices.some(acts)
    : first !== "mode" && !rest.length;
}
