// Runs the command of a ticket in its sandbox. It needs no store and no policy.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { copyFileSync, existsSync, mkdirSync, mkdtempSync, openSync, rmSync } from "node:fs";
import { constants, tmpdir } from "node:os";
import { basename, extname, join, relative } from "node:path";
import { fileURLToPath } from "node:url";
import { isWithin } from "../hosts/paths.ts";
import { leftOut } from "../search.ts";
import { bareEnvironment, environmentOf, mountsOf, OURS } from "./bwrap.ts";
import { Gateway } from "./gateway.ts";
import { listeningPorts } from "./inside.ts";
import { setAside } from "./settings.ts";
import { type Plan, readTicket } from "./ticket.ts";
import { findSandbox, isolation } from "./toolchain.ts";
import { gapsUnderHost, isOffline } from "./under-host.ts";

const REFUSED = 126;
const shell = existsSync("/bin/bash") ? "/bin/bash" : "/bin/sh";
const ASK =
  'To ask a person to run a command without the sandbox, start it with the line "# chaincaps: outside".';

const READ =
  'To see a private file and take on its limits, start with the line "# chaincaps: read PATH".';

function say(...sentences: readonly string[]): void {
  process.stderr.write(`ChainCaps: ${sentences.join(" ")}\n`);
}

/** With no input: a host may pass on later keystrokes, which no hook has seen. */
async function run(
  program: string,
  args: readonly string[],
  env: NodeJS.ProcessEnv,
): Promise<number> {
  const child = spawn(program, args, { env, stdio: ["ignore", "inherit", "inherit"] });
  for (const name of ["SIGINT", "SIGTERM", "SIGHUP"] as const)
    process.on(name, () => child.kill(name));
  const [code, signal] = (await once(child, "exit")) as [number | null, NodeJS.Signals];
  return code ?? 128 + constants.signals[signal];
}

async function withNetwork(gateway: Gateway, ours: string, command: string): Promise<string[]> {
  // A socket's path is short, so it is given by way of the folder's descriptor.
  await gateway.listen(`/proc/self/fd/${openSync(ours, "r")}/gateway`);
  const type = extname(import.meta.url).slice(1);
  copyFileSync(
    fileURLToPath(new URL(`inside.${type}`, import.meta.url)),
    join(ours, `inside.m${type}`),
  );
  const ports = listeningPorts().filter((port) => gateway.hasLocalPort(port));
  const helper = [process.execPath, "--no-warnings", `${OURS}/inside.m${type}`];
  return [...helper, `${OURS}/gateway`, ports.join(), shell, command];
}

/** A command that fails may have failed for our sake, and the model should not have to guess. */
function explain({ project, hidden, writable, hosts }: Plan, { refused }: Gateway): void {
  const inProject = hidden
    .filter((path) => isWithin(path, project))
    .map((path) => relative(project, path));
  const notes = [
    inProject.length > 0 && `It hides ${leftOut(inProject)}. ${READ}`,
    !writable.includes(project) && "The project is read-only to this chat.",
    hosts.length === 0 && "It has no network.",
    refused.size > 0 && `It may not reach ${leftOut([...refused])}.`,
  ].filter((note) => note !== false);
  if (notes.length > 0) say("This command ran in a sandbox.", ...notes);
}

async function inOurSandbox(
  bwrap: string,
  kind: readonly string[],
  plan: Plan,
  within: string,
): Promise<number> {
  const temporary = mkdtempSync(join(within, "launch-"));
  const ours = join(temporary, "ours");
  mkdirSync(ours);
  try {
    const gateway = new Gateway(plan.hosts);
    const mounts = mountsOf(plan, ours);
    const program =
      plan.hosts.length > 0
        ? await withNetwork(gateway, ours, plan.command)
        : [shell, "-c", plan.command];
    const code = await run(
      bwrap,
      [...kind, ...mounts, "--chdir", process.cwd(), "--", ...program],
      environmentOf(),
    );
    if (code !== 0 || gateway.refused.size > 0) explain(plan, gateway);
    return code;
  } finally {
    rmSync(temporary, { recursive: true, force: true });
  }
}

async function inBestSandbox(plan: Plan, ticket: string): Promise<number> {
  const bwrap = findSandbox(plan.project);
  if (bwrap) {
    rmSync(ticket);
    return inOurSandbox(bwrap, isolation.whole, plan, plan.state);
  }
  const nested = isOffline(plan) && findSandbox(plan.project, isolation.nested);
  if (nested)
    return inOurSandbox(
      nested,
      isolation.nested,
      { ...plan, hosts: [], scratch: undefined },
      tmpdir(),
    );
  const gaps = gapsUnderHost(plan);
  if (gaps.length === 0) return run(shell, ["-c", plan.command], bareEnvironment());
  say(
    "Its sandbox cannot start here, and the host's own is not tight enough.",
    ...gaps,
    "The user can run `chaincaps setup` again, and start the host with no flag for its sandbox.",
    READ,
    ASK,
  );
  return REFUSED;
}

/**
 * Runs the command that the hook has put into a ticket, and returns its exit code.
 *
 * @example
 * process.exit(await launch(ticket, key));
 */
export async function launch(ticket: string, key: string): Promise<number> {
  let plan: Plan;
  try {
    plan = readTicket(ticket, key);
    // A host's rule lets this program run on the tickets of one folder, where no tool can put one.
    if (ticket !== join(plan.state, "runs", basename(ticket))) throw new Error("It is elsewhere.");
  } catch {
    say("This command's ticket has been used or withdrawn. Run the command itself again.");
    return REFUSED;
  }
  const code = await inBestSandbox(plan, ticket);
  const made = setAside(plan);
  if (made.length > 0) say(`No command may make ${leftOut(made)}, so that was renamed.`);
  return code;
}
