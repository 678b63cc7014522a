import type { Agent, AgentOptions } from "node:http";

/** An agent for one server, and the variable that names the HTTP proxy on the way there, if any. */
export interface Way {
  readonly agent: Agent;
  readonly proxyVariable: string | undefined;
}

export function isLoopback({ hostname }: URL): boolean {
  return /^(localhost|127(\.\d+){3}|\[::1\])$/.test(hostname);
}

/**
 * The way to a server, by `HTTP_PROXY`, `HTTPS_PROXY` and `NO_PROXY` in either case. Loopback is
 * always reached directly. `warn` is told of a variable that cannot be followed.
 */
export function wayTo(url: URL, warn: (message: string) => void): Way {
  const scheme = url.protocol === "https:" ? "https" : "http";
  const variable = `${scheme.toUpperCase()}_PROXY`;
  const given = isLoopback(url) ? "" : setting(variable);
  const proxy = URL.parse(given.includes("://") ? given : `http://${given}`);
  const obstacle = given && obstacleTo(proxy);
  // The value may hold a password.
  if (obstacle) warn(`${variable} is ignored, because ${obstacle}.`);
  const proxyEnv =
    proxy && !obstacle ? { [variable]: proxy.href, NO_PROXY: exemptions() } : undefined;
  // With a timeout of its own, the agent also honours the server's shorter one for idle sockets.
  const options: AgentOptions & { proxyEnv?: object | undefined } = {
    keepAlive: true,
    timeout: 60_000,
    proxyEnv,
  };
  // A proxy in front of a command starts without these modules.
  const protocol =
    scheme === "https"
      ? process.getBuiltinModule("node:https")
      : process.getBuiltinModule("node:http");
  return { agent: new protocol.Agent(options), proxyVariable: proxyEnv && variable };
}

function setting(variable: string): string {
  const values = [process.env[variable.toLowerCase()], process.env[variable]];
  return values.find(Boolean)?.trim() ?? "";
}

function obstacleTo(proxy: URL | null): string | undefined {
  if (proxy?.protocol !== "http:" && proxy?.protocol !== "https:")
    return "it is not an http:// or https:// URL";
  const [major = 0, minor = 0] = process.versions.node.split(".").map(Number);
  const isAble = major > 24 || (major === 24 && minor >= 5) || (major === 22 && minor >= 21);
  return isAble ? undefined : "that needs Node 22.21, 24.5 or later";
}

/** As with curl, a domain in `NO_PROXY` stands for its subdomains too. Node wants a dot for that. */
function exemptions(): string {
  const entries = setting("NO_PROXY").split(/[\s,]+/);
  return entries.flatMap((entry) => (/^\w/.test(entry) ? [entry, `.${entry}`] : entry)).join();
}
