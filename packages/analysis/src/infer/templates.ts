// How a guess spells what an argument names.
import { type Argument, argumentsOf } from "@chaincaps/core/engine";
import type { CatalogTool } from "../catalog/catalog.ts";
import type { ArgumentRole } from "./argument-role.ts";
import { wordsOf } from "./words.ts";

export type Roles = ReadonlyMap<Argument, ArgumentRole>;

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

export const isId = ({ name }: Argument) =>
  /^(ids?|gid|uuid|key|ts|slug)$/.test(wordsOf(name).at(-1) ?? "");

export const plain = (name: string) => name.replace(/[^\w-]+/g, "-");

/** How the scopes of a server's own records and actions start. */
export function placeOf(tool: CatalogTool | undefined): string {
  return tool?.server === undefined ? "" : `${plain(tool.server)}/`;
}

export const actionOf = (tool: CatalogTool) => `action:${placeOf(tool)}${plain(tool.name)}`;

export function template(kind: string, { path, required, isList }: Argument, filter = ""): string {
  if (!/^[\p{L}\p{N}_$@-]+(\.[\p{L}\p{N}_$@-]+)*$/u.test(path)) return `${kind}:*`;
  if (kind === "repo") return required ? "repo:{owner}/{repo}" : "repo:{owner ?? *}/{repo ?? *}";
  const field = /^result(\.|$)/.test(path) ? `args.${path}` : path;
  const isSure = required && !filter && !(isList && kind === "file");
  return `${kind}:{${field}${isSure ? "" : "?"}${filter}}`;
}

export function linksIn(text: Argument): string {
  const isString = text.types.length > 0 && text.types.every((type) => type === "string");
  return template("url", text, isString ? "|links" : "|values|links");
}

/** The tool's own action, for a call that gives an argument of which we know too little. */
export function actionIfGiven(tool: CatalogTool, field: Argument): string {
  const argument =
    argumentsOf(tool).find(
      ({ path, required }) => !required && field.path.startsWith(`${path}.`),
    ) ?? field;
  const isObject = argument.types.join() === "object";
  const hole = template("", argument, isObject ? "|keys" : "").slice(1);
  const isName = isObject || isId(argument);
  return isName && !argument.required && hole !== "*"
    ? `${actionOf(tool)}/${hole}`
    : actionOf(tool);
}

/** A file, which may be relative to the folder that the tool works in. */
export function fileIn(roles: Roles, path: Argument): string {
  const [folder] = having(roles, "folder");
  const named = template("file", path);
  return folder && /^\w+$/.test(folder.path) ? named.replace(/\}$/, `|in:${folder.path}}`) : named;
}

/** The record that a tool is given the id of, or else `otherwise` after the noun. */
export function recordOf(
  tool: CatalogTool,
  noun: string,
  place: string,
  otherwise: string,
): string {
  const idName = new RegExp(`^(${noun} )?(id|key)$`);
  const id = argumentsOf(tool).find(
    ({ path, name, required }) =>
      required && /^\w+$/.test(path) && idName.test(wordsOf(name).join(" ")),
  );
  if (noun === "memory") return id ? `memory:{${id.path}}` : "memory:*";
  return `data:${place}${noun}${id ? `/{${id.path}}` : otherwise}`;
}

/** Channels of two workspaces may have one name. */
export function channelOf(tool: CatalogTool, channel: Argument): string {
  const home = argumentsOf(tool).find(
    ({ path, required }) => required && /^(workspace|team|guild|server|org)(_?id)?$/i.test(path),
  );
  const own = template("channel", channel);
  return home && !/[?*]/.test(own) ? own.replace(":", `:{${home.path}}/`) : own;
}

export function having(roles: Roles, ...wanted: ArgumentRole[]): Argument[] {
  return [...roles].filter(([, role]) => wanted.includes(role)).map(([argument]) => argument);
}

export function destinations(
  tool: CatalogTool,
  roles: Roles,
  keep: (argument: Argument, role: ArgumentRole) => boolean,
) {
  return [...roles].flatMap(([argument, role]) => {
    const kind = destinationKinds[role];
    if (!kind || !keep(argument, role)) return [];
    if (kind === "file") return [fileIn(roles, argument)];
    return [kind === "channel" ? channelOf(tool, argument) : template(kind, argument)];
  });
}

export function showsOnlyNames({ name }: CatalogTool): boolean {
  return wordsOf(name).some((word) => /^(list|ls|tree|status|stat|branch(es)?)$/.test(word));
}

export function folderRead(tool: CatalogTool, folder: Argument): string {
  return template("file", folder) + (showsOnlyNames(tool) ? "" : "/**");
}
