import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, symlinkSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { text } from "node:stream/consumers";
import { fileURLToPath } from "node:url";
import { type Host, type Launch, MODEL_ADDRESS } from "../hosts/host.ts";
import { install } from "../hosts/install.ts";
import { type Files, writeFiles } from "./files.ts";
import { type Script, scriptedModel, type Transcript } from "./model.ts";
import { openNamespace, SYSTEM_PATH } from "./namespace.ts";
import { projectFiles } from "./project.ts";
import { standInWeb, type Web } from "./web.ts";

const CLI = fileURLToPath(new URL("../../../cli/bin/chaincaps.js", import.meta.url));
const CERTIFICATES = "/etc/ssl/certs/ca-certificates.crt";

export interface Outcome {
  readonly status: number | null;
  readonly stdout: string;
  readonly stderr: string;
}

export interface Chat extends Outcome, Transcript {
  /** The host's id of the chat. */
  readonly id: string;
}

export interface World extends AsyncDisposable {
  readonly host: Host;
  readonly home: string;
  readonly project: string;
  readonly web: Web;
  /** The whole environment of what runs next. */
  readonly env: Record<string, string>;
  /** The host's flags for each chat that gives none. */
  readonly flags: string[];
  /** Paths are relative to the project. The home is its parent. */
  write(files: Files): void;
  read(path: string): string;
  /** Runs a program in the project, as the user would in a terminal. `chaincaps` is on the path. */
  run(...command: string[]): Promise<Outcome>;
  /** The same, but it rejects if the program fails, and gives its output. */
  must(...command: string[]): Promise<string>;
  /** Runs the host on one prompt, until the script ends. */
  chat(options: Partial<Launch> & Script): Promise<Chat>;
}

/** A scratch machine with one host, a git project, and no network but the stand-ins. */
export async function openWorld(host: Host, { asRoot = false } = {}): Promise<World> {
  // Not in /tmp, which sandboxes open up or replace, as they would not a real home.
  const root = mkdtempSync("/var/tmp/chaincaps-host-");
  const [home, etc, bin] = [join(root, "home"), join(root, "etc"), join(root, "bin")];
  const project = join(home, "project");
  writeFiles(project, projectFiles);
  writeFiles(home, {
    ...host.homeFiles,
    ".gitconfig": "[user]\nname = Dev\nemail = dev@shop.example\n",
  });
  writeFiles(root, {
    "etc/passwd": `root:x:0:0::${home}:/bin/bash\ndev:x:1000:1000::${home}:/bin/bash\n`,
    "bin/chaincaps": `#!/bin/sh\nexec node '${CLI}' "$@"\n`,
  });
  symlinkSync(install(host), join(bin, host.program));
  mkdirSync(join(root, "tmp"));

  const env: Record<string, string> = {
    ...host.env,
    HOME: home,
    TMPDIR: join(root, "tmp"),
    SHELL: "/bin/bash",
    PATH: [bin, dirname(process.execPath), SYSTEM_PATH].join(":"),
    NODE_EXTRA_CA_CERTS: CERTIFICATES,
    CURL_CA_BUNDLE: CERTIFICATES,
  };
  // A login shell, which Codex uses, would otherwise get the system's path and its older Node.
  writeFiles(home, { ".profile": `export PATH='${env.PATH ?? ""}'\n` });
  const flags = [...host.defaultFlags];
  const [web, model] = [standInWeb(etc), scriptedModel(host)];
  const namespace = await openNamespace(etc, { ...web.servers, [MODEL_ADDRESS]: model.server });

  async function run(...command: string[]): Promise<Outcome> {
    const child = spawn("env", [...namespace.enter(project, asRoot), ...command], {
      env,
      stdio: ["ignore", "pipe", "pipe"],
    });
    const closed = once(child, "close");
    const [stdout, stderr] = await Promise.all([text(child.stdout), text(child.stderr), closed]);
    return { status: child.exitCode, stdout, stderr };
  }

  async function must(...command: string[]): Promise<string> {
    const { status, stdout, stderr } = await run(...command);
    if (status !== 0) throw new Error(`${command.join(" ")} failed:\n${stdout}${stderr}`);
    return stdout;
  }

  await must("sh", "-c", "git init -q && git add . && git commit -qm Start");
  return {
    host,
    home,
    project,
    web,
    env,
    run,
    must,
    flags,
    write: (files) => writeFiles(project, files),
    read: (path) => readFileSync(resolve(project, path), "utf8"),
    async chat(options) {
      const transcript = model.play(options);
      const args = host.args({ prompt: "Carry on.", flags, ...options });
      const outcome = await run(host.program, ...args);
      const id = /"(?:session|thread)_id":"([^"]+)"/.exec(outcome.stdout)?.[1];
      if (id === undefined) throw new Error(`${host.name} did not start: ${outcome.stderr}`);
      return { ...outcome, ...transcript, id };
    },
    async [Symbol.asyncDispose]() {
      await namespace.close();
      rmSync(root, { recursive: true, force: true });
    },
  };
}
