// What is wrong with the proxies that configs start.
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { isChainCapsError } from "@chaincaps/core";
import type { ConfiguredProxy } from "@chaincaps/mcp/client-config";
import { UsageError } from "../command.ts";
import { command as proxyCommand } from "../commands/proxy.ts";
import { absolutePath, homePath } from "../home.ts";
import { openPolicy } from "../open-policy.ts";
import { defaultConversation } from "../options.ts";
import { parseArguments } from "../parse-arguments.ts";
import { type Configured, environmentOf, workspaceOf } from "../policy-tools/config-servers.ts";
import { realPath } from "../policy-tools/hosts.ts";
import { filler } from "../policy-tools/placeholders.ts";
import type { AnyFinding } from "../policy-tools/finding-lines.ts";
import { shellWord, wrapCommand } from "../policy-tools/unguarded.ts";

/** A proxy as its host would start it. */
export interface Proxy {
  readonly entry: Configured;
  readonly policy: string;
  readonly store: string;
  readonly conversation: string;
  readonly shadow: boolean;
  /** What is wrong with it by itself. An error keeps it from starting. */
  readonly findings: readonly AnyFinding[];
}

const homeVariables = ["CHAINCAPS_HOME", "XDG_STATE_HOME", "LOCALAPPDATA", "HOME", "USERPROFILE"];

const pathFrom = (folder: string, path: string) =>
  realPath(path.startsWith("~") ? absolutePath(path) : resolve(folder, path));

/** A name by which stores compare. It leaves out the user and the password. */
export function storeName(given: string | undefined, home: string, folder: string): string {
  if (!given) return join(pathFrom(folder, home), "state.db");
  if (!/^(rediss?|postgres(ql)?):/i.test(given))
    return pathFrom(folder, given.replace(/^(sqlite|file):(\/\/)?/i, ""));
  const url = URL.parse(given);
  if (!url) return "a store whose URL cannot be read";
  const part = url.searchParams.get("prefix") ?? url.searchParams.get("schema");
  return `${url.protocol}//${url.host}${url.pathname}${part ? ` (${part})` : ""}`;
}

export function policyFindings(policy: string, user: string): AnyFinding[] {
  try {
    openPolicy(policy);
    return [];
  } catch (error) {
    if (!isChainCapsError(error)) throw error;
    const message = `The policy of ${user} does not load: ${error.message.split("\n", 1)[0]}`;
    const fix = `Mend the file, or name another with \`chaincaps wrap --policy\`. \`chaincaps check --policy ${shellWord(policy)}\` lists every mistake.`;
    return [{ code: "broken-policy", severity: "error", message, fix }];
  }
}

/** Throws a `UsageError` for a command line that the proxy would refuse. */
export function examineProxy(entry: Configured, proxy: ConfiguredProxy): Proxy {
  const folder = workspaceOf(entry);
  const fill = filler(entry.config, folder);
  const parsed = parseArguments(proxyCommand, proxy.flags.map(fill));
  if (parsed === "help") throw new UsageError("it only asks for help.");
  const text = (flag: string) => parsed.values[flag];
  const { server } = entry;
  const envFile = server?.transport === "stdio" ? server.envFile : undefined;
  const env = environmentOf(entry, { env: proxy.env, envFile });
  const ownHome = env.HOME ?? env.USERPROFILE;
  const policy = pathFrom(folder, text("policy") ?? "");
  const shadow = Boolean(parsed.values.shadow);

  const setsHome = homeVariables.some((name) => name in env);
  const usual = setsHome ? homePath(env, ownHome) : homePath();
  const store = text("store") ?? env.CHAINCAPS_STORE;

  const { name, obstacle } = entry;
  const again = wrapCommand(entry, policy);
  const unwrap = `\`chaincaps unwrap --server ${shellWord(name)} ${shellWord(entry.config.path)}\``;
  const findings = policyFindings(policy, name);
  const found = (severity: AnyFinding["severity"], code: string, message: string, fix: string) =>
    findings.push({ code, severity, message, fix });
  if (proxy.missing)
    found(
      "error",
      "stale-launcher",
      `${name} cannot start: ${proxy.missing} is gone.`,
      `Run ${again}.`,
    );
  if (obstacle)
    found("error", "broken-entry", `${name} cannot start: ${obstacle.reason}.`, `Run ${unwrap}.`);
  if (shadow) {
    const message = `${name} is wrapped with --shadow, which denies nothing.`;
    found("warning", "shadow-mode", message, `Run ${unwrap}, then ${again}.`);
  }
  if (text("home") === undefined && !store) {
    const message = `${name} names no state directory, so its budget depends on the environment that it gets.`;
    found("warning", "unnamed-home", message, `Run ${again}.`);
  }
  if (text("user-home") === undefined && (ownHome ?? homedir()) !== homedir()) {
    const message = `${name} has a HOME of its own, and its proxy takes "~" in the policy for that folder.`;
    found("warning", "own-home", message, `Run ${again}.`);
  }
  return {
    entry,
    policy,
    store: storeName(store, text("home") ?? usual, folder),
    conversation: text("conversation") ?? defaultConversation,
    shadow,
    findings,
  };
}
