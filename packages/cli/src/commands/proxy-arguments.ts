import type { ProxyOptions } from "@chaincaps/mcp/proxy";
import { UsageError } from "../command.ts";
import { warn } from "../output.ts";

interface ServerValues {
  readonly url: string | undefined;
  readonly header: readonly string[];
  readonly "header-env": readonly string[];
  readonly "bearer-env": string | undefined;
}

interface ClientValues {
  readonly conversation: string | undefined;
  readonly listen: string | undefined;
  readonly "allow-host": readonly string[];
  readonly "conversation-header": string | undefined;
}

const headerName = /^[\w!#$%&'*+.^`|~-]+$/;
/** A refresh or a reconnect changes these, and would clean the budget. */
const changingHeaders =
  /^((proxy-)?authorization|cookie|last-event-id|mcp-.*|(x-)?(api-key|auth-token))$/i;

export function serverOf(
  values: ServerValues,
  [command, ...args]: string[],
): ProxyOptions["server"] {
  if ((command === undefined) === (values.url === undefined)) {
    throw new UsageError("give either the server's command after `--`, or --url.");
  }
  const headers = headersOf(values);
  if (command !== undefined) {
    if (Object.keys(headers).length) throw new UsageError("headers can only be sent to a --url.");
    // The store's URL may hold its password.
    const { CHAINCAPS_STORE, CHAINCAPS_STORE_ID, ...env } = process.env;
    return { command, args, env };
  }
  return { url: urlOf(values.url, "--url"), headers };
}

export function urlOf(text: string | undefined, name: string): URL {
  const url = URL.parse(text ?? "");
  if (url?.protocol !== "http:" && url?.protocol !== "https:") {
    throw new UsageError(`${name} must be an http:// or https:// URL.`);
  }
  return url;
}

export function fromEnv(variable: string): string {
  const value = process.env[variable];
  if (!value) throw new UsageError(`the environment variable ${variable} is not set.`);
  return value;
}

// Values are credentials, so no message repeats one.
function headersOf(values: ServerValues): Record<string, string> {
  const bearer = values["bearer-env"];
  const headers = [
    ...values.header.map((text) => split(text, ":", "--header NAME: VALUE")),
    ...values["header-env"].map((text) => {
      const [name, variable] = split(text, "=", "--header-env NAME=VARIABLE");
      return [name, fromEnv(variable)] as const;
    }),
    ...(bearer === undefined ? [] : [["authorization", `Bearer ${fromEnv(bearer)}`] as const]),
  ];
  if (
    headers.some(
      ([name, value]) => !headerName.test(name) || /[^\t -~\x80-\xff]/.test(value.trim()),
    )
  ) {
    throw new UsageError("a header has a character that HTTP does not allow.");
  }
  return Object.fromEntries(headers.map(([name, value]) => [name.toLowerCase(), value.trim()]));
}

export function clientOf(values: ClientValues): ProxyOptions["client"] {
  const { listen, "conversation-header": conversationHeader, "allow-host": allowedHosts } = values;
  if (listen === undefined) {
    if (conversationHeader !== undefined || allowedHosts.length) {
      throw new UsageError("--conversation-header and --allow-host need --listen.");
    }
    return { input: process.stdin, output: process.stdout };
  }
  const address = /^(?:(localhost|127\.0\.0\.1|\[::1\])?:)?(\d{1,5})$/i.exec(listen);
  if (!address || Number(address[2]) > 65_535) {
    throw new UsageError(
      "--listen takes a port, alone or after localhost:, 127.0.0.1: or [::1]:. " +
        "The proxy authenticates nobody, so it listens on loopback only.",
    );
  }
  if (conversationHeader !== undefined) {
    if (values.conversation)
      throw new UsageError("--conversation and --conversation-header exclude each other.");
    if (!headerName.test(conversationHeader) || changingHeaders.test(conversationHeader)) {
      throw new UsageError(
        "--conversation-header needs a header that your gateway sets. A token or an MCP session " +
          "id will not do: a refresh or a reconnect would clean the budget.",
      );
    }
  }
  return {
    host: address[1] === "[::1]" ? "::1" : "127.0.0.1",
    port: Number(address[2]),
    conversationHeader,
    allowedHosts,
    onListening: (url) => warn(`listening on ${url}`),
  };
}

/** What a command in a terminal needs to reach this proxy's state. A store's URL may be secret. */
export function stateHint({
  store,
  home,
}: {
  store: string | undefined;
  home: string | undefined;
}) {
  if (store) return " (with the proxy's --store)";
  return home ? " (with the proxy's --home as CHAINCAPS_HOME)" : "";
}

/** `customer.id=7` gives `{ customer: { id: "7" } }`. */
export function varsOf(assignments: readonly string[]): Record<string, unknown> {
  const empty = () => Object.create(null) as Record<string, unknown>;
  const vars = empty();
  for (const assignment of assignments) {
    const [name, value] = split(assignment, "=", "--var NAME=VALUE");
    const keys = name.split(".");
    let parent = vars;
    for (const [index, key] of keys.entries()) {
      const isLast = index === keys.length - 1;
      if (isLast ? key in parent : typeof parent[key] === "string") {
        throw new UsageError(`--var ${name} conflicts with an earlier --var.`);
      }
      if (isLast) parent[key] = value;
      else parent = (parent[key] ??= empty()) as Record<string, unknown>;
    }
  }
  return vars;
}

export function numberOf(text: string | undefined, flag: string, min: number, max = Infinity) {
  if (text === undefined) return undefined;
  const value = Number(text);
  if (/^\d+(\.\d+)?$/.test(text) && value >= min && value <= max) return value;
  const range = max === Infinity ? `of at least ${min}` : `from ${min} to ${max}`;
  throw new UsageError(`${flag} takes a number ${range}.`);
}

function split(text: string, separator: string, form: string): readonly [string, string] {
  const index = text.indexOf(separator);
  if (index < 1) throw new UsageError(`the form is ${form}.`);
  return [text.slice(0, index).trim(), text.slice(index + 1)];
}
