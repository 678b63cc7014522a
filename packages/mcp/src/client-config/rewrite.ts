// What wrapping would lose of an entry goes on the proxy's command line as `--was KEY=VALUE`. There
// it outlasts a host that writes the file anew, and no host rejects it as an unknown key.
import { at, listAt, objectAt, stringAt } from "../wire/packet.ts";
import type { ConfigDocument } from "./config-document.ts";
import { type Entry, headersKey, layoutOf, urlKeys, urlKeysOf } from "./entries.ts";
import { oauthKeys } from "./sign-in.ts";
import type { Wrapping } from "./wrapping.ts";

/** The environment variables that carry a wrapped server's headers, out of sight of `ps`. */
const headerVariablePrefix = "CHAINCAPS_HEADER_";
/** Likewise for the text of the host's OAuth settings, which may hold a client's secret. */
const asideVariable = (key: string) => `CHAINCAPS_WAS_${key.toUpperCase()}`;

/** These say how a remote server is reached. */
const networkVariables = [
  ...["HTTPS_PROXY", "HTTP_PROXY", "NO_PROXY"].flatMap((name) => [name, name.toLowerCase()]),
  "NODE_EXTRA_CA_CERTS",
];

type Environment = Readonly<Record<string, string | undefined>>;

// A JSON string is a valid TOML string too.
const quote = (text: string) => JSON.stringify(text);
const list = (sources: readonly string[]) => `[${sources.join(", ")}]`;
const was = (key: string, value: string) => ["--was", `${key}=${value}`].map(quote);

function formerly(wrapping: Wrapping, key: string): string | undefined {
  const pair = wrapping.valuesOf("--was").find((one) => one.startsWith(`${key}=`));
  return pair?.slice(key.length + 1);
}

/** The full paths of an entry's keys. */
function pathsOf(entry: Entry) {
  const field = (...keys: readonly string[]) => [...entry.path, ...keys];
  const { program, args, env } = layoutOf(entry);
  return { field, program: program && field(...program), args: field(...args), env: field(...env) };
}

/** `proxy` is our command line, up to the server's part. */
export function wrapEntry(
  document: ConfigDocument,
  entry: Entry,
  proxy: readonly string[],
  network: Environment,
): void {
  const [urlKey] = urlKeysOf(entry);
  if (urlKey === undefined) wrapLocal(document, entry, proxy.map(quote));
  else wrapRemote(document, entry, proxy.map(quote), urlKey, network);
}

/** Those of these variables that a remote entry gets a copy of. Codex is told their names instead. */
export function networkFor(document: ConfigDocument, entry: Entry, env: Environment): Environment {
  if (document.format === "toml" || urlKeysOf(entry).length === 0) return {};
  return Object.fromEntries(
    networkVariables.flatMap((name) => (env[name] ? [[name, env[name]]] : [])),
  );
}

export function unwrapEntry(document: ConfigDocument, entry: Entry, wrapping: Wrapping): void {
  if (wrapping.command < wrapping.args.length) unwrapLocal(document, entry, wrapping);
  else unwrapRemote(document, entry, wrapping);
}

function wrapLocal(document: ConfigDocument, entry: Entry, proxy: readonly string[]): void {
  const { program, args } = pathsOf(entry);
  if (!program) return document.spliceItems(args, 0, 0, [...proxy, quote("--")]);
  const [command = "", ...ours] = proxy;
  const own = document.get(args);
  if (Array.isArray(own) && own.length === 0) ours.push(...was("args", "empty"));
  ours.push(quote("--"), document.source(program));
  document.replace(program, command);
  if (own === undefined) document.insertAfter(program, "args", list(ours));
  else document.spliceItems(args, 0, 0, ours);
}

function unwrapLocal(document: ConfigDocument, entry: Entry, wrapping: Wrapping): void {
  const { program, args } = pathsOf(entry);
  const { command } = wrapping;
  if (!program) return document.spliceItems(args, 0, command);
  document.replace(program, document.source(args, command));
  if (command === wrapping.args.length - 1 && !formerly(wrapping, "args")) document.remove(args);
  else document.spliceItems(args, 0, command + 1);
}

function wrapRemote(
  document: ConfigDocument,
  entry: Entry,
  proxy: string[],
  urlKey: string,
  network: Environment,
) {
  const { fields } = entry;
  const { field, program, env } = pathsOf(entry);
  const words = [...proxy, quote("--url"), document.source(field(urlKey))];
  if (urlKey !== "url") words.push(...was("url", urlKey));

  const type = stringAt(fields, "type");
  if (type !== undefined) {
    if (program && type !== "http") words.push(...was("type", type));
    document.replace(field("type"), quote(program ? "stdio" : "local"));
  }

  const headers = headersKey(document);
  for (const [index, name] of Object.keys(objectAt(fields, headers)).entries()) {
    const variable = `${headerVariablePrefix}${index + 1}`;
    document.rename(field(headers, name), variable);
    words.push(quote("--header-env"), quote(`${name}=${variable}`));
  }

  const added: Record<string, string | undefined> = { ...network };
  const keys = Object.keys(fields).filter((key) => document.isPair(field(key)));
  for (const key of Object.keys(fields).filter((one) => oauthKeys.includes(one))) {
    added[asideVariable(key)] = inlineSource(document, field(key));
    words.push(...was(`${key}-after`, keys[keys.indexOf(key) - 1] ?? urlKey));
    document.remove(field(key));
  }
  document.rename(field(headers), env.at(-1) ?? "");
  if (Object.keys(added).length > 0) {
    if (document.isPair(env) && Object.keys(objectAt(fields, headers)).length === 0)
      words.push(...was("headers", "empty"));
    addVariables(document, env, field(urlKey), added);
  }

  // Codex names variables of its own environment, which reach a command only through env_vars.
  const bearer = stringAt(fields, "bearer_token_env_var");
  const named = Object.entries(objectAt(fields, "env_http_headers"));
  const variables = [
    ...(bearer ? [bearer] : []),
    ...named.map(([, variable]) => String(variable)),
    ...(document.format === "toml" ? networkVariables : []),
  ];
  if (bearer) words.push(quote("--bearer-env"), quote(bearer));
  for (const [name, variable] of named)
    words.push(quote("--header-env"), quote(`${name}=${String(variable)}`));
  if (bearer)
    retype(document, field("bearer_token_env_var"), "env_vars", list(variables.map(quote)));
  else if (variables.length)
    document.insertAfter(field(urlKey), "env_vars", list(variables.map(quote)));

  if (!program) return retype(document, field(urlKey), "command", list(words));
  const [command = "", ...args] = words;
  // The arguments keep the place of Codex's key, for it to come back to.
  const inherited = field("env_http_headers");
  if (document.isPair(inherited)) retype(document, inherited, "args", list(args));
  else {
    document.remove(inherited);
    document.insertAfter(field(urlKey), "args", list(args));
  }
  retype(document, field(urlKey), "command", command);
}

function unwrapRemote(document: ConfigDocument, entry: Entry, wrapping: Wrapping): void {
  const { field, program, args, env } = pathsOf(entry);
  const variables = objectAt(document.get(env));
  const added = Object.keys(variables).filter(isAdded);
  if (added.length === 0 || added.length < Object.keys(variables).length)
    for (const name of added) document.remove([...env, name]);
  else if (formerly(wrapping, "headers")) document.replace(env, "{}");
  else document.remove(env);

  const inherited: string[] = [];
  for (const pair of wrapping.valuesOf("--header-env")) {
    const [name = "", variable = ""] = pair.split("=");
    if (variable in variables) document.rename([...env, variable], name);
    else inherited.push(`${quote(name)} = ${quote(variable)}`);
  }
  document.rename(env, headersKey(document));
  const [bearer] = wrapping.valuesOf("--bearer-env");
  if (bearer) retype(document, field("env_vars"), "bearer_token_env_var", quote(bearer));
  else document.remove(field("env_vars"));

  const type = formerly(wrapping, "type") ?? (program ? "http" : "remote");
  if (entry.fields.type !== undefined) document.replace(field("type"), quote(type));
  const urlKey = urlKeys.find((key) => key === formerly(wrapping, "url")) ?? "url";
  retype(document, field("command"), urlKey, document.source(args, wrapping.indexesOf("--url")[0]));
  if (inherited.length) retype(document, args, "env_http_headers", `{ ${inherited.join(", ")} }`);
  else document.remove(args);

  for (const variable of added) {
    const key = oauthKeys.find((one) => asideVariable(one) === variable);
    if (key === undefined) continue;
    const previous = field(formerly(wrapping, `${key}-after`) ?? urlKey);
    const after = document.isPair(previous) ? previous : field(urlKey);
    document.insertAfter(after, key, String(variables[variable]));
  }
}

const isAdded = (variable: string) =>
  networkVariables.includes(variable) || oauthKeys.map(asideVariable).includes(variable);

/** A value as it is written, or a TOML table as an inline one. */
function inlineSource(document: ConfigDocument, path: readonly string[]): string {
  if (document.isPair(path)) return document.source(path);
  const keys = Object.keys(objectAt(document.get(path)));
  return `{ ${keys.map((key) => `${quote(key)} = ${inlineSource(document, [...path, key])}`).join(", ")} }`;
}

/** Adds to the variables at `env`. If there are none yet, they go after the pair at `place`. */
function addVariables(
  document: ConfigDocument,
  env: readonly string[],
  place: readonly string[],
  added: Environment,
): void {
  const pairs = Object.entries(added).map(([name, value = ""]) => [name, quote(value)] as const);
  const last = Object.keys(objectAt(document.get(env))).at(-1);
  if (last !== undefined) {
    for (const [name, source] of pairs.toReversed())
      document.insertAfter([...env, last], name, source);
    return;
  }
  const sign = document.format === "toml" ? " = " : ": ";
  const table = `{ ${pairs.map(([name, source]) => quote(name) + sign + source).join(", ")} }`;
  if (document.isPair(env)) return document.replace(env, table);
  document.remove(env);
  document.insertAfter(place, env.at(-1) ?? "", table);
}

/** Whether a remote entry holds only what {@link wrapEntry} writes, so that it can be put back. */
export function canUnwrap(entry: Entry, wrapping: Wrapping): boolean {
  if (wrapping.command < wrapping.args.length) return true;
  const variablesOf = (flag: string) =>
    wrapping.valuesOf(flag).map((one) => one.replace(/.*=/, ""));
  const env = objectAt(entry.fields, ...layoutOf(entry).env);
  const inherited = listAt(entry.fields, "env_vars");
  const headers = variablesOf("--header-env");
  return (
    at(entry.fields, "command", "path") === undefined &&
    wrapping.indexesOf("--header").length === 0 &&
    Object.keys(env).every((variable) => headers.includes(variable) || isAdded(variable)) &&
    headers.every((variable) => variable in env || inherited.includes(variable)) &&
    variablesOf("--bearer-env").every((variable) => inherited.includes(variable))
  );
}

/** Puts words in place of `count` items of a wrapped entry's list. */
export function replaceWords(
  document: ConfigDocument,
  entry: Entry,
  [index, count]: readonly [number, number],
  words: readonly string[],
): void {
  document.spliceItems(pathsOf(entry).args, index, count, words.map(quote));
}

export function replaceLauncher(
  document: ConfigDocument,
  entry: Entry,
  { start }: Wrapping,
  launcher: readonly string[],
): void {
  const { program } = pathsOf(entry);
  if (program) document.replace(program, quote(launcher[0] ?? ""));
  replaceWords(document, entry, [0, start], launcher.slice(program ? 1 : 0));
}

function retype(document: ConfigDocument, path: readonly string[], name: string, source: string) {
  document.replace(path, source);
  document.rename(path, name);
}
