import { type Argument, argumentsOf, isFreeText } from "@chaincaps/core/engine";
import type { CatalogTool } from "../catalog/catalog.ts";
import { type ArgumentRole, argumentRoles, isDelivery } from "./argument-role.ts";
import { isHarmless, roleOf, searchesTheWeb, type ToolRole } from "./tool-role.ts";
import * as verbs from "./verbs.ts";
import { withoutS, wordsOf } from "./words.ts";

/** A manifest inferred from a tool's definition. */
export interface Guess {
  readonly reads: readonly string[];
  readonly writes: readonly string[];
  /** Why, in a few words. */
  readonly reason: string;
}

type Roles = ReadonlyMap<Argument, ArgumentRole>;

/** The kind of destination that an argument of each role names. */
export const destinationKinds: Partial<Record<ArgumentRole, string>> = {
  url: "url",
  email: "email",
  phone: "phone",
  payee: "pay",
  person: "user",
  member: "member",
  channel: "channel",
  repo: "repo",
  "output-path": "file",
  outlet: "target",
  password: "password",
};

/** Arguments that describe what is sent, and cannot say where to. */
const payload =
  /(subject|title|name|summary|description|note|memo|reason|date|day|time|currency|priority|format|encoding|type)$/i;

const plain = (name: string) => name.replace(/[^\w-]+/g, "-");

function template(kind: string, { path, required, isList }: Argument, filter = ""): string {
  if (!/^[\p{L}\p{N}_$@-]+(\.[\p{L}\p{N}_$@-]+)*$/u.test(path)) return `${kind}:*`;
  if (kind === "repo") return required ? "repo:{owner}/{repo}" : "repo:{owner ?? *}/{repo ?? *}";
  const field = /^result(\.|$)/.test(path) ? `args.${path}` : path;
  const isSure = required && !filter && !(isList && kind === "file");
  return `${kind}:{${field}${isSure ? "" : "?"}${filter}}`;
}

/** The record that a tool is given the id of, or else `otherwise` after the noun. */
function recordOf(tool: CatalogTool, noun: string, place: string, otherwise: string): string {
  const isId = new RegExp(`^(${noun} )?(id|key)$`);
  const id = argumentsOf(tool).find(
    ({ path, name, required }) =>
      required && /^\w+$/.test(path) && isId.test(wordsOf(name).join(" ")),
  );
  if (noun === "memory") return id ? `memory:{${id.path}}` : "memory:*";
  return `data:${place}${noun}${id ? `/{${id.path}}` : otherwise}`;
}

/** Channels of two workspaces may have one name. */
function channelOf(tool: CatalogTool, channel: Argument): string {
  const home = argumentsOf(tool).find(
    ({ path, required }) => required && /^(workspace|team|guild|server|org)(_?id)?$/i.test(path),
  );
  const own = template("channel", channel);
  return home && !/[?*]/.test(own) ? own.replace(":", `:{${home.path}}/`) : own;
}

function having(roles: Roles, ...wanted: ArgumentRole[]): Argument[] {
  return [...roles].filter(([, role]) => wanted.includes(role)).map(([argument]) => argument);
}

function destinations(
  tool: CatalogTool,
  roles: Roles,
  keep: (argument: Argument, role: ArgumentRole) => boolean,
) {
  return [...roles].flatMap(([argument, role]) => {
    const kind = destinationKinds[role];
    if (!kind || !keep(argument, role)) return [];
    return [kind === "channel" ? channelOf(tool, argument) : template(kind, argument)];
  });
}

function attachments(roles: Roles): string[] {
  return having(roles, "attachment").map((argument) =>
    argument.types.includes("object")
      ? template("attachment", argument, "|keys")
      : template("file", { ...argument, required: false }),
  );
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
  const searches = /^(search|grep|find|glob|query|diff|compare)$/.test(role.verb ?? "");
  const origins = [...roles].flatMap(([argument, is]) => {
    const kind = is === "path" ? "file" : /^(url|channel|repo)$/.test(is) ? is : undefined;
    if (kind === undefined || (kind !== "file" && !argument.required)) return [];
    const named = kind === "channel" ? channelOf(tool, argument) : template(kind, argument);
    return [{ argument, named: kind === "file" && searches ? `${named}/**` : named }];
  });
  const reads = origins.map(({ named }) => named);
  const takesText = argumentsOf(tool).some(isFreeText) || role.verb === "search";
  const fetches = having(roles, "url").some((argument) => argument.required);

  if (!fetches && searchesTheWeb(tool) && takesText) {
    // "Online" and "external" also describe private services, so its results stay restricted.
    const isWeb = /\b(web|internet)\b/.test(wordsOf(`${tool.name} ${tool.description}`).join(" "));
    const search = isWeb ? "search:web" : `search:${place}${plain(tool.name)}`;
    const reason = "sends its query out";
    return { reads: [...reads, search], writes: [...writes, search], reason };
  }
  if (isHarmless(tool) && writes.length === 0) return { reads, writes, reason: "holds no data" };
  if (!origins.some(({ argument }) => argument.required))
    reads.push(recordOf(tool, role.noun, place, "/**"));
  const reason = writes.length > 0 ? "reads, but has an argument that sends" : "only reads";
  return { reads, writes, reason };
}

/** What a change touches, apart from the destinations in its arguments. */
function ownEffect(tool: CatalogTool, { noun, evidence, ...role }: ToolRole, place: string) {
  const verb = (evidence === "name" && role.verb) || "";
  // A label on the noun itself is met by every later read of a record beneath it.
  const data = recordOf(tool, noun, place, "");
  if (verbs.createVerbs.has(verb)) return { reads: [], writes: [data] };
  if (verbs.updateVerbs.has(verb)) return { reads: [data], writes: [data] };
  if (verbs.deleteVerbs.has(verb)) return { reads: [], writes: [`delete:${place}${noun}`] };
  const action = `action:${place}${plain(tool.name)}`;
  const sends = [verbs.sendVerbs, verbs.payVerbs, verbs.orderVerbs].some((set) => set.has(verb));
  // Nothing says what it answers with, so its answer is an origin too.
  return { reads: sends ? [] : [action], writes: [action] };
}

function guessChange(tool: CatalogTool, role: ToolRole, roles: Roles, place: string): Guess {
  const { verb = "", does, evidence, noun } = role;
  const all = argumentsOf(tool);
  const isCrud = [verbs.createVerbs, verbs.updateVerbs].some((set) => set.has(verb));
  const writes = destinations(tool, roles, () => true);
  const reads = [...attachments(roles), ...sharedRecords(tool, place)];
  const paths = having(roles, "path");
  for (const path of paths) {
    const named = template("file", path);
    const onlyReads = verbs.sendVerbs.has(verb) || verb === "copy" || path.path !== path.name;
    if (!verbs.deleteVerbs.has(verb) && !(verb === "write" && paths.length === 1))
      reads.push(named);
    if (!onlyReads) writes.push(named);
  }
  for (const url of having(roles, "url")) if (url.required) reads.push(template("url", url));

  const free = all.filter((argument) => isFreeText(argument) && !roles.has(argument));
  const seller = verbs.orderVerbs.has(verb) ? free.find((one) => one.required) : undefined;
  if (seller) writes.push(template("order", seller));
  const isAimed = writes.some((write) => !/\?|^(target|password):/.test(write));
  const isExplained =
    free.every((argument) => argument === seller || payload.test(argument.name)) &&
    !all.some((argument) => argument.isOpen && !roles.has(argument));
  // A tool that sends a thing by its id reads that thing.
  const byId = all.some(({ name, required }) => required && wordsOf(name).at(-1) === "id");
  if (byId && /^(share|forward|publish|export|copy|upload)$/.test(verb)) {
    reads.push(recordOf(tool, noun, place, "/**"));
  }
  const isDelete = verbs.deleteVerbs.has(verb);
  const makesThing = isCrud && paths.length === 0 && having(roles, "output-path").length === 0;
  // A new name may be anywhere, and no path says where.
  const isAdrift = /^(rename|move|copy)$/.test(verb) && having(roles, "output-path").length === 0;
  if (!isAimed || !isExplained || isDelete || makesThing || isAdrift || evidence !== "name") {
    const own = ownEffect(tool, role, place);
    if (!reads.some((read) => !read.includes("?"))) reads.push(...own.reads);
    writes.push(...own.writes);
  }
  if (verbs.sendVerbs.has(verb) || /^(comment|message|post|reply)$/.test(noun)) {
    writes.push(
      ...having(roles, "text").map((text) =>
        template("url", text, text.types.includes("object") ? "|values|links" : "|links"),
      ),
    );
  }
  const reason =
    does === "change" ? `changes or sends, by its ${evidence}` : "nothing shows that it only reads";
  return { reads, writes, reason };
}

/** Infers a manifest, and errs toward restriction. No tool's name is special, only words are. */
export function guessManifest(tool: CatalogTool): Guess {
  const [role, roles] = [roleOf(tool), argumentRoles(tool)];
  const place = tool.server === undefined ? "" : `${plain(tool.server)}/`;
  const isShell = wordsOf(tool.name).some((word) => /^(shell|bash|terminal|exec|eval)$/.test(word));
  if (having(roles, "code").length > 0 || (isShell && role.does !== "read")) {
    return { reads: ["*"], writes: ["*"], reason: "runs code, which may touch anything" };
  }
  if (having(roles, "sql").length > 0) {
    const writes = ["db:*", ...destinations(tool, roles, () => true)];
    return { reads: ["db:*"], writes, reason: "takes a raw query, which is opaque" };
  }
  const { reads, writes, reason } = (role.does === "read" ? guessRead : guessChange)(
    tool,
    role,
    roles,
    place,
  );
  return { reads: [...new Set(reads)], writes: [...new Set(writes)], reason };
}
