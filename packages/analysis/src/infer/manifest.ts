import { type Argument, argumentsOf, isFreeText } from "@chaincaps/core/engine";
import type { CatalogTool } from "../catalog/catalog.ts";
import { argumentRoles, isDelivery, mayLocate, requestParts } from "./argument-role.ts";
import {
  actionIfGiven,
  actionOf,
  channelOf,
  destinations,
  fileIn,
  folderRead,
  having,
  isId,
  linksIn,
  placeOf,
  plain,
  recordOf,
  type Roles,
  showsOnlyNames,
  template,
} from "./templates.ts";
import {
  answersWithData,
  isHarmless,
  queryGoesTo,
  type ReadModes,
  readModesOf,
  readsPages,
  roleOf,
  type ToolRole,
} from "./tool-role.ts";
import * as verbs from "./verbs.ts";
import { withoutS, wordsOf } from "./words.ts";

/** A manifest inferred from a tool's definition. */
export interface Guess {
  readonly reads: readonly string[];
  readonly mayRead?: readonly string[] | undefined;
  readonly writes: readonly string[];
  /** Where it leaves its label, if not on all that it writes. */
  readonly labels?: readonly string[] | undefined;
  /** The values of an argument with which the tool only reads, and so does not write its own action. */
  readonly readModes?: ReadModes | undefined;
  /** Why, in a few words. */
  readonly reason: string;
}

export const SENDS_QUERY = "sends its query out";

/** Arguments that describe what is sent or who sends it, and cannot say where to. */
const payload =
  /(subject|title|name|summary|description|note|memo|reason|date|day|time|currency|priority|format|encoding|type|emoji|^tags?|ed_?at|language|^from|^sender|^account|^in_?reply_?to|^references|(image|file)_?data)$/i;

function attachments(tool: CatalogTool, roles: Roles): string[] {
  return having(roles, "attachment").flatMap((argument) => {
    if (!argument.types.includes("object"))
      return template("file", { ...argument, required: false });
    const fields = argumentsOf(tool).filter(({ path }) => path.startsWith(`${argument.path}.`));
    // Content and files are judged as such. Anything else may name a stored object.
    const isPlain = (field: Argument) =>
      roles.has(field) || /name|type|encoding|content_?id/i.test(field.name);
    return !argument.isOpen && fields.every(isPlain)
      ? []
      : template("attachment", argument, "|keys");
  });
}

/** The records that a tool sends to someone, or lets someone into, given only their ids. */
export function sharedRecords(tool: CatalogTool, place = ""): string[] {
  const [roles, { verb = "" }] = [argumentRoles(tool), roleOf(tool)];
  const letsIn = /^(add|invite|grant|share)$/.test(verb);
  if (!letsIn && !verbs.sendVerbs.has(verb)) return [];
  if (having(roles, "email", "phone", "person", "member").length === 0) return [];
  const named = wordsOf(tool.name).map(withoutS);
  // Beside a text to send, an id may just say where it goes, as a thread's does.
  const isContent = letsIn || having(roles, "text").length === 0;
  return argumentsOf(tool).flatMap((argument) => {
    const { path, required } = argument;
    const [noun = "", last] = wordsOf(path).slice(-2).map(withoutS);
    if (!required || !/^ids?$/.test(last ?? "") || !/^\w+$/.test(path) || roles.has(argument))
      return [];
    return isContent || named.includes(noun) ? [`data:${place}${noun}/{${path}}`] : [];
  });
}

function guessRead(tool: CatalogTool, role: ToolRole, roles: Roles, place: string): Guess {
  const writes = destinations(
    tool,
    roles,
    (argument, is) => /^(url|output-path|outlet)$/.test(is) || isDelivery(argument),
  );
  // A page that the user named may be fetched, but nothing may be sent along to it.
  const parts = [
    ...(having(roles, "url").length > 0 ? requestParts(tool) : []),
    ...having(roles, "code"),
  ];
  writes.push(...parts.map((part) => actionIfGiven(tool, part)));
  writes.push(
    ...argumentsOf(tool)
      .filter((one) => !roles.has(one) && mayLocate(one))
      .map(linksIn),
  );
  const searches = /^(search|grep|find|glob|query|diff|compare)$/.test(role.verb ?? "");
  const origins = [...roles].flatMap(([argument, is]) => {
    if (is === "folder") return [{ argument, named: folderRead(tool, argument) }];
    if (is === "path") {
      const isDeep = searches || (/dir|folder/i.test(argument.name) && !showsOnlyNames(tool));
      return [{ argument, named: fileIn(roles, argument) + (isDeep ? "/**" : "") }];
    }
    if (!/^(url|channel|repo)$/.test(is) || !argument.required) return [];
    return [
      { argument, named: is === "channel" ? channelOf(tool, argument) : template(is, argument) },
    ];
  });
  const reads = origins.map(({ named }) => named);
  const record = recordOf(tool, role.noun, place, "/**");
  const takesText = argumentsOf(tool).some(isFreeText) || role.verb === "search";
  const fetches = having(roles, "url").some((argument) => argument.required);
  const asked = !fetches && takesText ? queryGoesTo(tool) : undefined;
  if (asked) {
    const kind = asked === "service" ? "query" : "search";
    const search = asked === "web" ? "search:web" : `${kind}:${place}${plain(tool.name)}`;
    reads.push(asked === "service" ? record : search);
    return { reads, writes: [...writes, search], reason: SENDS_QUERY };
  }
  if (isHarmless(tool) && writes.length === 0) return { reads, writes, reason: "holds no data" };
  const saysWhat = ({ argument }: { argument: Argument }) =>
    argument.required && (roles.get(argument) !== "url" || readsPages(tool));
  if (!origins.some(saysWhat)) reads.push(record);
  const reason = writes.length > 0 ? "reads, but has an argument that sends" : "only reads";
  return { reads, writes, reason };
}

/** As in the git pack, a name that stands for the history, so that `.git` itself can stay closed. */
function guessLocalGit(tool: CatalogTool, roles: Roles): Guess | undefined {
  const [folder] = having(roles, "folder");
  const isLocal = /^git (add|commit|reset|checkout|(create )?branch)$/.test(
    wordsOf(tool.name).join(" "),
  );
  if (!folder?.required || !isLocal || destinations(tool, roles, () => true).length > 0) return;
  const mayRead = having(roles, "path").map((path) => fileIn(roles, path));
  const history = [`${template("file", folder)}/(history)`];
  const reason = "changes a repository's history";
  return { reads: history, mayRead, writes: history, labels: history, reason };
}

/** Git picks the files of its repository. If no argument names that, it may be any folder. */
function inRepository(tool: CatalogTool, roles: Roles, guess: Guess): Guess {
  const [folder] = having(roles, "folder");
  if (!folder || !wordsOf(tool.name).includes("git") || showsOnlyNames(tool)) return guess;
  const tree = folderRead(tool, folder);
  const unnamed = folder.required ? [] : [template("file", folder).replace("?}", " ?? *}")];
  const isFile = (scope: string) => scope.startsWith("file:");
  const onlyStages = wordsOf(tool.name).join(" ") === "git add";
  return {
    ...guess,
    reads: guess.reads.filter((read) => !isFile(read)),
    mayRead: [tree, ...unnamed, ...guess.reads.filter(isFile)],
    writes: guess.writes.filter((write) => !(onlyStages && isFile(write))),
  };
}

/** A label on a directory would cover every file in it. */
function guessNewDirectory(tool: CatalogTool, roles: Roles): Guess | undefined {
  const [path, ...others] = argumentsOf(tool).filter((one) => isFreeText(one) || one.isOpen);
  const isMaker = /(^| )(mkdir|(create|make) dir(ectory)?)$/.test(wordsOf(tool.name).join(" "));
  if (!isMaker || !path?.required || others.length > 0) return;
  if (!/path|folder/.test(roles.get(path) ?? "")) return;
  const writes = [template("file", path)];
  return { reads: [], writes, labels: [], reason: "makes a directory" };
}

const sends = (verb: string) =>
  [verbs.sendVerbs, verbs.payVerbs, verbs.orderVerbs].some((set) => set.has(verb));

/** What a change touches, apart from the destinations in its arguments. */
function ownEffect(tool: CatalogTool, { noun, evidence, ...role }: ToolRole, place: string) {
  const verb = (evidence === "name" && role.verb) || "";
  // A label on the noun itself is met by every later read of a record beneath it.
  const data = recordOf(tool, noun, place, "");
  if (verbs.createVerbs.has(verb)) return { reads: [], writes: [data] };
  if (verbs.updateVerbs.has(verb)) return { reads: [data], writes: [data] };
  if (verbs.deleteVerbs.has(verb)) return { reads: [], writes: [`delete:${place}${noun}`] };
  // Nothing says what it answers with, so its answer is an origin too.
  return { reads: sends(verb) ? [] : [actionOf(tool)], writes: [actionOf(tool)] };
}

/** Arguments that may say where data goes, in a way that we cannot read. */
function unexplained(tool: CatalogTool, roles: Roles, writes: readonly string[]): Argument[] {
  const all = argumentsOf(tool);
  const isKnown = (one: Argument) =>
    roles.has(one) ||
    (!one.isOpen && payload.test(one.name)) ||
    writes.some((write) => write.includes(`{${one.path}}`));
  return all.filter((one) => (isFreeText(one) || one.isOpen || isId(one)) && !isKnown(one));
}

/** The arguments whose links someone's client may fetch. */
function texts(tool: CatalogTool, roles: Roles): Argument[] {
  const isProse = /(subject|title|summary|description|notes?)$/i;
  return argumentsOf(tool).filter((one) =>
    roles.has(one)
      ? roles.get(one) === "text"
      : one.isOpen || (isFreeText(one) && isProse.test(one.name)),
  );
}

function guessChange(tool: CatalogTool, role: ToolRole, roles: Roles, place: string): Guess {
  const { verb = "", does, evidence, noun } = role;
  const all = argumentsOf(tool);
  const isCrud = [verbs.createVerbs, verbs.updateVerbs].some((set) => set.has(verb));
  const writes = destinations(tool, roles, () => true);
  const reads = [...attachments(tool, roles), ...sharedRecords(tool, place)];
  const paths = having(roles, "path");
  for (const path of paths) {
    const named = fileIn(roles, path);
    const onlyReads = verbs.sendVerbs.has(verb) || verb === "copy" || path.path !== path.name;
    if (!verbs.deleteVerbs.has(verb) && !(verb === "write" && paths.length === 1))
      reads.push(named);
    if (!onlyReads) writes.push(named);
  }
  for (const url of having(roles, "url")) if (url.required) reads.push(template("url", url));
  const folders = having(roles, "folder");
  // It may send on, or answer with, any file of the folder that it works in.
  if (paths.length === 0) reads.push(...folders.map((folder) => folderRead(tool, folder)));

  const free = all.filter((argument) => isFreeText(argument) && !roles.has(argument));
  const seller = verbs.orderVerbs.has(verb) ? free.find((one) => one.required) : undefined;
  if (seller) writes.push(template("order", seller));
  // Leave to fetch a URL is no leave to upload to it, or to act on it.
  const isAimed = writes.some((write) => !/\?|^(target|password|url):/.test(write));
  const doubts = unexplained(tool, roles, writes).map((one) => actionIfGiven(tool, one));
  const isExplained = !doubts.includes(actionOf(tool));
  // A tool that sends a thing by its id reads that thing.
  const byId = all.some(({ name, required }) => required && wordsOf(name).at(-1) === "id");
  if (byId && /^(share|forward|publish|export|copy|upload)$/.test(verb)) {
    reads.push(recordOf(tool, noun, place, "/**"));
  }
  const isDelete = verbs.deleteVerbs.has(verb);
  const makesThing = isCrud && paths.length === 0 && having(roles, "output-path").length === 0;
  // A new name may be anywhere, and no path says where.
  const isAdrift = /^(rename|move|copy)$/.test(verb) && having(roles, "output-path").length === 0;
  // To archive a channel is not to write in it.
  const onlyDelivers = sends(verb) || writes.some((write) => write.startsWith("file:"));
  const isPlain = isAimed && isExplained && onlyDelivers && evidence === "name";
  if (!isPlain || isDelete || makesThing || isAdrift) {
    const own = ownEffect(tool, role, place);
    const answer = answersWithData(tool, role) && !isDelete ? own.writes : own.reads;
    if (reads.every((read) => /\?|^url:/.test(read))) reads.push(...answer);
    writes.push(...own.writes);
  } else writes.push(...doubts);
  const isRendered = verbs.sendVerbs.has(verb) || /^(comment|message|post|reply)$/.test(noun);
  if (isRendered || writes.some((write) => /^(email|channel|repo):/.test(write)))
    writes.push(...texts(tool, roles).map(linksIn));
  const reason =
    does === "change" ? `changes or sends, by its ${evidence}` : "nothing shows that it only reads";
  return { reads, writes, reason };
}

/** Infers a manifest, and errs toward restriction. No tool's name is special, only words are. */
export function guessManifest(tool: CatalogTool): Guess {
  const [role, roles] = [roleOf(tool), argumentRoles(tool)];
  const place = placeOf(tool);
  const isShell = wordsOf(tool.name).some((word) => /^(shell|bash|terminal|exec|eval)$/.test(word));
  // A script among the options for loading a page runs in that page.
  const opensPages = readsPages(tool) || queryGoesTo(tool) === "web";
  const runsCode = having(roles, "code").some(({ path, name }) => path === name || !opensPages);
  if (runsCode || (isShell && role.does !== "read")) {
    return { reads: ["*"], writes: ["*"], reason: "runs code, which may touch anything" };
  }
  if (having(roles, "sql").length > 0) {
    const db = place ? `db:${place.slice(0, -1)}` : "db:*";
    // A statement may copy rows to a table that strangers can read.
    const own = role.does === "read" ? [db] : [db, actionOf(tool)];
    const reads = [db, ...having(roles, "path").map((path) => fileIn(roles, path))];
    const writes = [...own, ...destinations(tool, roles, () => true)];
    return { reads, writes, reason: "takes a raw query, which is opaque" };
  }
  const directory = guessNewDirectory(tool, roles);
  if (directory) return directory;
  const isRead = role.does === "read";
  const { reads, writes, ...rest } =
    (isRead ? undefined : guessLocalGit(tool, roles)) ??
    inRepository(tool, roles, (isRead ? guessRead : guessChange)(tool, role, roles, place));
  const readModes = role.evidence === "arguments" ? readModesOf(tool) : undefined;
  return { ...rest, reads: [...new Set(reads)], writes: [...new Set(writes)], readModes };
}
