import { spawn } from "node:child_process";
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { onTestFinished } from "vitest";

/** The arguments that make `process.execPath` run the command from source. */
export const cliArgs = [
  "--conditions=@chaincaps/source",
  fileURLToPath(new URL("main.ts", import.meta.url)),
];

/** Spares each run from stripping the types of the same source again. */
const compileCache = fileURLToPath(new URL("../../../node_modules/.cache/node", import.meta.url));

interface RunOptions {
  env?: Record<string, string>;
  input?: string | Uint8Array;
}

/** A folder and a state directory for one test, removed when it ends. */
export function sandbox(files: Record<string, string | Uint8Array> = {}) {
  const root = realpathSync(mkdtempSync(join(tmpdir(), "chaincaps-")));
  onTestFinished(() => rmSync(root, { recursive: true, force: true }));
  const directory = join(root, "work");
  const home = join(root, "home");
  const env = {
    ...process.env,
    CHAINCAPS_HOME: home,
    CHAINCAPS_STORE: "",
    CHAINCAPS_STORE_KEY_FILE: "",
    NODE_COMPILE_CACHE: compileCache,
  };
  mkdirSync(directory);

  function write(name: string, content: string | Uint8Array) {
    const path = join(directory, name);
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, content);
    return path;
  }

  function start(args: string[], options: RunOptions = {}) {
    const child = spawn(process.execPath, [...cliArgs, ...args], {
      cwd: directory,
      env: { ...env, ...options.env },
    });
    onTestFinished(() => void child.kill());
    return child;
  }

  function run(args: string[], options: RunOptions = {}) {
    const child = start(args, options);
    let stdout = "";
    let stderr = "";
    child.stdout.setEncoding("utf8").on("data", (chunk) => (stdout += chunk));
    child.stderr.setEncoding("utf8").on("data", (chunk) => (stderr += chunk));
    child.stdin.on("error", () => undefined).end(options.input);
    return new Promise<{ code: number | null; stdout: string; stderr: string }>((resolve) =>
      child.on("close", (code) => resolve({ code, stdout, stderr })),
    );
  }

  for (const [name, content] of Object.entries(files)) write(name, content);
  return { directory, home, env, write, start, run };
}
