import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { copyFileSync, mkdirSync, mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { createInterface } from "node:readline";
import { root } from "../../../../scripts/workspaces.mjs";

export const main = join(root, "packages/cli/src/main.ts");
export const conditions = "--conditions=@chaincaps/source";

/** A proxy with every default. Its server has no name, so its pins go by its command line. */
export const plainProxy = ["proxy", "--policy", "policy.yaml", "--", "node", "server.mjs"];

/** A user's machine: a folder with a policy and a server, and a home for the command. */
export function machine(policy) {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), "chaincaps-")));
  const path = (name) => join(folder, name);
  mkdirSync(path("home"));
  copyFileSync(policy, path("policy.yaml"));
  copyFileSync(join(import.meta.dirname, "server.mjs"), path("server.mjs"));
  const options = (env) => ({
    cwd: folder,
    env: {
      PATH: dirname(process.execPath),
      CHAINCAPS_HOME: path("home"),
      NODE_COMPILE_CACHE: process.env.NODE_COMPILE_CACHE,
      ...env,
    },
  });

  const run = (...args) =>
    spawnSync(process.execPath, [conditions, main, ...args], { ...options(), encoding: "utf8" });

  /** Starts a proxy as a host would, lists its tools, and gives the text that each call gets. */
  async function callThrough(args, calls, env = {}) {
    const proxy = spawn(process.execPath, [conditions, main, ...args], options(env));
    let stderr = "";
    proxy.stderr.on("data", (chunk) => (stderr += chunk));
    const closed = once(proxy, "close");
    const lines = createInterface(proxy.stdout)[Symbol.asyncIterator]();
    const write = (body) => proxy.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", ...body })}\n`);
    let id = 0;
    async function request(method, params) {
      write({ id: ++id, method, params });
      const { value, done } = await lines.next();
      if (done) throw new Error(`The proxy has ended with ${(await closed)[0]}: ${stderr}`);
      return JSON.parse(value).result;
    }
    try {
      const clientInfo = { name: "host", version: "1" };
      await request("initialize", { protocolVersion: "2025-06-18", capabilities: {}, clientInfo });
      write({ method: "notifications/initialized" });
      await request("tools/list", {});
      const texts = [];
      for (const { tool: name, args } of calls)
        texts.push((await request("tools/call", { name, arguments: args })).content[0].text);
      return texts;
    } finally {
      proxy.stdin.end();
      await closed;
    }
  }

  return { folder, path, run, callThrough, remove: () => rmSync(folder, { recursive: true }) };
}
