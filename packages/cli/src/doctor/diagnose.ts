import { isChainCapsError } from "@chaincaps/core";
import { readConfigEntries } from "@chaincaps/mcp/client-config";
import { UsageError } from "../command.ts";
import type { Configured } from "../policy-tools/config-servers.ts";
import { type HookState, hookState } from "../policy-tools/hook-state.ts";
import {
  type ConfigFile,
  currentProject,
  knownHosts,
  projectsOf,
  realPath,
} from "../policy-tools/hosts.ts";
import type { AnyFinding } from "../policy-tools/finding-lines.ts";
import { unguardedFinding, wrapCommand } from "../policy-tools/unguarded.ts";
import { builtInFindings } from "./built-in.ts";
import { examineProxy, policyFindings, type Proxy } from "./proxies.ts";
import { splitFindings } from "./splits.ts";

/** What judges the calls of some tools. */
type State = "proxy" | "hooks" | "shadow" | "nothing" | "broken" | "disabled" | "other-project";

/** A server, or with no `config` the host's built-in tools. */
export interface Row {
  readonly host: string;
  readonly name: string;
  readonly config?: string;
  readonly state: State;
}

export interface Diagnosis {
  readonly tools: Row[];
  readonly findings: AnyFinding[];
}

export interface Question {
  readonly configs: readonly ConfigFile[];
  /** Whether we found the configs ourselves, so that some may be about other things. */
  readonly found: boolean;
  /** The policy that every proxy should use. */
  readonly policy: string | undefined;
}

/** Each host with its configs, and the folder whose hooks bear on them. */
function sitesOf({ configs, found }: Question) {
  if (!found) {
    return configs.map((config) => {
      const { host, path, project = "." } = config;
      return {
        title: host?.title ?? `the host of ${path}`,
        host,
        folder: project,
        files: [config],
      };
    });
  }
  return knownHosts().map((host) => {
    const files = configs.filter((config) => config.host?.title === host.title);
    return { title: host.title, host, folder: ".", files };
  });
}

/** Runs a step on the user's files, and turns what is wrong with them into a finding. */
function attempt<T>(step: () => T, onFault: (message: string) => void): T | undefined {
  try {
    return step();
  } catch (error) {
    const isFault = isChainCapsError(error) || error instanceof UsageError;
    if (!isFault && !(error instanceof Error && "syscall" in error)) throw error;
    onFault(error.message);
    return undefined;
  }
}

function readEntries({ configs, found }: Question, findings: AnyFinding[]): Configured[] {
  return configs.flatMap((config) => {
    const entries = attempt(
      () => readConfigEntries(config.path, { optional: found }),
      (message) => {
        const fix = "Mend the file. Until then, none of its servers is known to be guarded.";
        findings.push({ code: "broken-config", severity: "error", message, fix });
      },
    );
    return (entries ?? []).map((entry) => ({ ...entry, config }));
  });
}

function proxiesOf(entries: readonly Configured[], findings: AnyFinding[]): Proxy[] {
  return entries.flatMap((entry) => {
    const { proxy, name, config } = entry;
    const onFault = (why: string) => {
      const [message, fix] = [`${name} cannot start: ${why}`, `Mend its entry in ${config.path}.`];
      findings.push({ code: "broken-entry", severity: "error", message, fix });
    };
    return (proxy && attempt(() => examineProxy(entry, proxy), onFault)) ?? [];
  });
}

function withoutProxy(entry: Configured, hooks: HookState, policy: string): AnyFinding[] {
  const finding = unguardedFinding(entry, policy);
  if (hooks.state === "nothing") return [{ ...finding, severity: "error" }];
  if (entry.project ?? entry.config.project) return [];
  const message = `The server ${entry.name} is not wrapped, so it runs unguarded in projects without the hooks.`;
  return [{ ...finding, message }];
}

function otherPolicy({ entry, policy }: Proxy, wanted: string): AnyFinding[] {
  if (policy === realPath(wanted)) return [];
  const message = `${entry.name} goes by another policy: ${policy}.`;
  const fix = `Run ${wrapCommand(entry, wanted)}.`;
  return [{ code: "other-policy", severity: "warning", message, fix }];
}

function stateOf(entry: Configured, proxy: Proxy | undefined, hooks: HookState): State {
  if (!entry.proxy) return hooks.state;
  if (!proxy || proxy.findings.some(({ severity }) => severity === "error")) return "broken";
  return proxy.shadow ? "shadow" : "proxy";
}

/** Says what guards the tools of each host here. It starts no server, and writes nothing. */
export async function diagnose(question: Question): Promise<Diagnosis> {
  const { policy } = question;
  const findings = policy === undefined ? [] : policyFindings(policy, "--policy");
  const entries = readEntries(question, findings);
  const here = currentProject(projectsOf(entries));
  const isHere = ({ project }: Configured) => project === undefined || project === here;
  const live = entries.filter((entry) => !entry.disabled && isHere(entry));
  const proxies = proxiesOf(live, findings);

  const tools: Row[] = [];
  for (const { title, host, folder, files } of sitesOf(question)) {
    const own = entries.filter(({ config }) => files.includes(config));
    const hooks = await hookState(host?.hooks, folder);
    const isInUse = own.length > 0 || hooks.isSetUp || (host?.hooks && files.length > 0);
    if (!isInUse) continue;
    const usual = proxies.find(({ entry }) => own.includes(entry))?.policy ?? "chaincaps.yaml";
    for (const entry of own) {
      const proxy = proxies.find((one) => one.entry === entry);
      const idle = entry.disabled ? "disabled" : "other-project";
      const state = live.includes(entry) ? stateOf(entry, proxy, hooks) : idle;
      tools.push({ host: title, name: entry.name, config: entry.config.path, state });
      if (proxy) findings.push(...proxy.findings, ...(policy ? otherPolicy(proxy, policy) : []));
      else if (live.includes(entry) && !entry.proxy)
        findings.push(...withoutProxy(entry, hooks, policy ?? usual));
    }
    tools.push({ host: title, name: "built-in tools", state: hooks.state });
    findings.push(...builtInFindings(title, host, hooks));
  }
  findings.push(...splitFindings(proxies));

  const isQuiet = findings.every(({ severity }) => severity !== "error");
  if (isQuiet && !tools.some(({ state }) => ["proxy", "hooks", "shadow"].includes(state))) {
    const message = "Nothing is guarded here: no server is wrapped, and no host has the hooks.";
    const fix =
      "Run `chaincaps setup` for Claude Code or Codex, or name a host's config with --config.";
    findings.push({ code: "nothing-guarded", severity: "error", message, fix });
  }
  return { tools, findings };
}
