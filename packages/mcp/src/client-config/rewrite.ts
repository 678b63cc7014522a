import { existsSync } from "node:fs";
import { listAt, objectAt, stringAt } from "../wire/packet.ts";
import type { ConfigDocument } from "./config-document.ts";
import {
  type Entry,
  headersKey,
  headerVariablePrefix,
  isLegacySse,
  type Wrapping,
} from "./entries.ts";

// A JSON string is a valid TOML string too.
const quote = (text: string) => JSON.stringify(text);
const list = (sources: readonly string[]) => `[${sources.join(", ")}]`;

/** Why the proxy cannot stand in for this entry, if it cannot. */
export function obstacleTo(entry: Entry): string | undefined {
  const { fields } = entry;
  const command = stringAt(fields, "command");
  if (command !== undefined) {
    if (fields.args !== undefined && !Array.isArray(fields.args)) return "its args are not a list";
    const holdsArguments = /^[\w.-]+\s/.test(command) && !existsSync(command);
    return holdsArguments ? "its command holds arguments; move them to args" : undefined;
  }
  if (stringAt(fields, "url") === undefined) return "it has neither a command nor a url";
  if (isLegacySse(entry) || fields.type === "ws")
    return "it uses neither stdio nor Streamable HTTP";
  const signIn = ["oauth", "auth", "headersHelper", "scopes", "oauth_resource", "bearer_token"];
  const key = [...signIn, "env", "env_vars", "args"].find((name) => fields[name] !== undefined);
  return key && `the proxy cannot take over its "${key}"`;
}

/** `proxy` is our command line, up to the server's part. */
export function wrapEntry(document: ConfigDocument, entry: Entry, proxy: readonly string[]): void {
  const { fields } = entry;
  const field = (...keys: string[]) => [...entry.path, ...keys];
  const [command = "", ...ours] = proxy.map(quote);

  if (fields.command !== undefined) {
    const args = [...ours, quote("--"), document.source(field("command"))];
    document.replace(field("command"), command);
    if (fields.args === undefined) document.insertAfter(field("command"), "args", list(args));
    else document.prepend(field("args"), args);
    return;
  }

  const args = [...ours, quote("--url"), document.source(field("url"))];
  const headers = headersKey(document);
  for (const [index, name] of Object.keys(objectAt(fields, headers)).entries()) {
    const variable = `${headerVariablePrefix}${index + 1}`;
    document.rename(field(headers, name), variable);
    args.push(quote("--header-env"), quote(`${name}=${variable}`));
  }
  document.rename(field(headers), "env");

  // Codex names variables of its own environment, which reach a command only through env_vars.
  const bearer = stringAt(fields, "bearer_token_env_var");
  const named = Object.entries(objectAt(fields, "env_http_headers"));
  const variables = [...(bearer ? [bearer] : []), ...named.map(([, variable]) => String(variable))];
  if (bearer) args.push(quote("--bearer-env"), quote(bearer));
  for (const [name, variable] of named)
    args.push(quote("--header-env"), quote(`${name}=${String(variable)}`));
  document.remove(field("env_http_headers"));
  if (bearer)
    retype(document, field("bearer_token_env_var"), "env_vars", list(variables.map(quote)));
  else if (variables.length)
    document.insertAfter(field("url"), "env_vars", list(variables.map(quote)));

  if (fields.type !== undefined) document.replace(field("type"), quote("stdio"));
  document.insertAfter(field("url"), "args", list(args));
  retype(document, field("url"), "command", command);
}

export function unwrapEntry(document: ConfigDocument, entry: Entry, wrapping: Wrapping): void {
  const field = (...keys: string[]) => [...entry.path, ...keys];
  const { args, command } = wrapping;
  if (command < args.length) {
    document.replace(field("command"), document.source(field("args"), command));
    if (command === args.length - 1) document.remove(field("args"));
    else document.shift(field("args"), command + 1);
    return;
  }

  const valuesOf = (flag: string) => wrapping.indexesOf(flag).map((index) => args[index] ?? "");
  const inherited: string[] = [];
  for (const [name = "", variable = ""] of valuesOf("--header-env").map((pair) =>
    pair.split("="),
  )) {
    if (variable in objectAt(entry.fields, "env")) document.rename(field("env", variable), name);
    else inherited.push(`${quote(name)} = ${quote(variable)}`);
  }
  document.rename(field("env"), headersKey(document));
  if (inherited.length)
    document.insertAfter(field("args"), "env_http_headers", `{ ${inherited.join(", ")} }`);
  const [bearer] = valuesOf("--bearer-env");
  if (bearer) retype(document, field("env_vars"), "bearer_token_env_var", quote(bearer));
  else document.remove(field("env_vars"));

  if (entry.fields.type !== undefined) document.replace(field("type"), quote("http"));
  retype(
    document,
    field("command"),
    "url",
    document.source(field("args"), wrapping.indexesOf("--url")[0]),
  );
  document.remove(field("args"));
}

/** Whether a remote entry holds only what {@link wrapEntry} writes, so that it can be put back. */
export function canUnwrap({ fields }: Entry, wrapping: Wrapping): boolean {
  if (wrapping.command < wrapping.args.length) return true;
  const variablesOf = (flag: string) =>
    wrapping.indexesOf(flag).map((index) => wrapping.args[index]?.replace(/.*=/, ""));
  const [env, inherited] = [objectAt(fields, "env"), listAt(fields, "env_vars")];
  const headers = variablesOf("--header-env");
  return (
    wrapping.indexesOf("--header").length === 0 &&
    Object.keys(env).every((variable) => headers.includes(variable)) &&
    headers.every((variable = "") => variable in env || inherited.includes(variable)) &&
    variablesOf("--bearer-env").every((variable) => inherited.includes(variable))
  );
}

function retype(document: ConfigDocument, path: readonly string[], name: string, source: string) {
  document.replace(path, source);
  document.rename(path, name);
}
