import { at, listAt, objectAt, stringAt } from "../wire/packet.ts";
import type { ConfigDocument } from "./config-document.ts";
import { openConfig } from "./config-file.ts";
import {
  entriesOf,
  type Entry,
  headersKey,
  isLegacySse,
  layoutOf,
  policyName,
  programOf,
  requireServers,
  urlKeysOf,
} from "./entries.ts";
import { flawIn, type Obstacle, obstacleTo } from "./obstacles.ts";
import { canUnwrap, unwrapEntry } from "./rewrite.ts";
import { missingPartOf, wrappingOf } from "./wrapping.ts";

/** A server as a host would start it without us. Placeholders are not expanded. */
export type ClientServer = {
  /** As a policy spells it. */
  readonly name: string;
  readonly disabled: boolean;
  /** Whether the config already runs it behind the proxy. */
  readonly wrapped: boolean;
} & (
  | {
      readonly transport: "stdio";
      readonly command: string;
      readonly args: string[];
      readonly env: Record<string, string>;
      readonly cwd?: string;
      /** A file of further variables. Those of `env` come first. */
      readonly envFile?: string;
    }
  | {
      readonly transport: "http" | "sse";
      readonly url: string;
      readonly headers: Record<string, string>;
    }
);

/** An entry of a config, whether or not we can make out its server. */
export interface ConfigEntry {
  /** As a policy spells it. */
  readonly name: string;
  /** The folder that it is for, in a file that serves several projects. */
  readonly project: string | undefined;
  readonly disabled: boolean;
  /** If this is absent, `obstacle` says why. */
  readonly server: ClientServer | undefined;
  readonly obstacle: Obstacle | undefined;
  /** The proxy in front of it. */
  readonly proxy: ConfiguredProxy | undefined;
}

export interface ConfiguredProxy {
  /** The program or script that should start it, if that is gone. */
  readonly missing: string | undefined;
  readonly flags: readonly string[];
  readonly env: Record<string, string>;
}

function textsAt(value: unknown, ...path: readonly string[]): Record<string, string> {
  const pairs = Object.entries(objectAt(value, ...path)).filter(([, text]) => text !== null);
  return Object.fromEntries(pairs.map(([name, text]) => [name, String(text)]));
}

function connectionOf(document: ConfigDocument, entry: Entry) {
  const { fields } = entry;
  const command = programOf(entry);
  if (command !== undefined) {
    const layout = layoutOf(entry);
    const [cwd, envFile] = [stringAt(fields, "cwd"), stringAt(fields, "envFile")];
    const args = listAt(fields, ...layout.args).slice(layout.program ? 0 : 1);
    const started = { command, args: args.map(String), env: textsAt(fields, ...layout.env) };
    return {
      transport: "stdio" as const,
      ...started,
      ...(cwd && { cwd }),
      ...(envFile && { envFile }),
    };
  }
  const headers = textsAt(fields, headersKey(document));
  // Codex names variables where other hosts have placeholders.
  for (const [name, variable] of Object.entries(textsAt(fields, "env_http_headers")))
    headers[name] = `\${${variable}}`;
  const bearer = stringAt(fields, "bearer_token_env_var");
  if (bearer) headers.Authorization = `Bearer \${${bearer}}`;
  const url = String(at(fields, ...urlKeysOf(entry)));
  return { transport: isLegacySse(entry) ? ("sse" as const) : ("http" as const), url, headers };
}

function describe(document: ConfigDocument, entry: Entry): ConfigEntry {
  const { fields, project } = entry;
  const [name, wrapping] = [policyName(entry), wrappingOf(entry)];
  const disabled = fields.disabled === true || fields.enabled === false;
  const about = { name, project, disabled, obstacle: obstacleTo(entry, wrapping) };
  if (flawIn(entry)) return { ...about, server: undefined, proxy: undefined };
  if (wrapping && canUnwrap(entry, wrapping)) unwrapEntry(document, entry, wrapping);
  const bare = { ...entry, fields: objectAt(document.get(entry.path)) };
  return {
    ...about,
    server: { name, disabled, wrapped: wrapping !== undefined, ...connectionOf(document, bare) },
    proxy: wrapping && {
      missing: missingPartOf(wrapping),
      flags: wrapping.flags,
      env: textsAt(fields, ...layoutOf(entry).env),
    },
  };
}

/**
 * Every entry in a host's config. With `optional`, a file that has no place for servers is no error.
 *
 * @example
 * const unguarded = readConfigEntries(".mcp.json").filter((entry) => !entry.proxy);
 */
export function readConfigEntries(path: string, { optional = false } = {}): ConfigEntry[] {
  const { document } = openConfig(path);
  if (!optional) requireServers(document);
  return document.editEach(entriesOf(document), describe).results;
}

/**
 * The servers that can be made out in a host's config.
 *
 * @example
 * const names = readClientConfig(".cursor/mcp.json").map((server) => server.name);
 */
export function readClientConfig(path: string): ClientServer[] {
  return readConfigEntries(path).flatMap(({ server }) => server ?? []);
}
