import { execFile } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { expect, onTestFinished } from "vitest";
import { publishedPackages, readManifest, root } from "../../../../scripts/workspaces.mjs";

export const slow = { timeout: 900_000 };

/** The tarballs of a package and of ours that it needs, as `npm run pack` left them. */
export function tarballs(name) {
  return publishedPackages([`@chaincaps/${name}`]).map((one) =>
    join(root, "release", `${one.name.slice(1).replace("/", "-")}-${one.version}.tgz`),
  );
}

/** The one tarball that holds every package. */
export const wholeTarball = join(root, "release", `chaincaps-${readManifest(root).version}.tgz`);

/** `name@version` as the checkout's own tests use it. */
export function tested(name) {
  const { version } = JSON.parse(
    readFileSync(join(root, "node_modules", name, "package.json"), "utf8"),
  );
  return `${name}@${version}`;
}

/** An empty project outside the checkout. */
export function project() {
  const directory = realpathSync(mkdtempSync(join(tmpdir(), "chaincaps-project-")));
  onTestFinished(() => rmSync(directory, { recursive: true, force: true }), slow.timeout);
  // npm's own variables would point it back at the checkout.
  const inherited = Object.entries(process.env).filter(
    ([key]) => !/^npm_(package|lifecycle|config_(local_prefix|workspace))/i.test(key),
  );
  const env = {
    ...Object.fromEntries(inherited),
    NODE_OPTIONS: "",
    NODE_PATH: "",
    NEXT_TELEMETRY_DISABLED: "1",
    CHAINCAPS_HOME: join(directory, "state"),
  };

  function write(name, content) {
    mkdirSync(dirname(join(directory, name)), { recursive: true });
    writeFileSync(join(directory, name), content);
  }
  function run(command, args) {
    return new Promise<string>((resolve, reject) => {
      execFile(
        command,
        args,
        { cwd: directory, env, maxBuffer: 2 ** 26 },
        (error, stdout, stderr) =>
          error
            ? reject(new Error(`${command} ${args.join(" ")}\n${stdout}\n${stderr}`))
            : resolve(stdout),
      );
    });
  }
  write("package.json", '{ "private": true, "type": "module" }');
  return {
    directory,
    env,
    write,
    run,
    bin: (name, args) => run(join(directory, "node_modules/.bin", name), args),
    install: (...specs) =>
      run("npm", ["install", "--no-audit", "--no-fund", "--prefer-offline", ...specs]),
    pnpmAdd: (...specs) =>
      run("npx", [
        "--yes",
        "--prefer-offline",
        "pnpm@12.30.1",
        "add",
        "--prefer-offline",
        ...specs,
      ]),
    /** Runs a TypeScript program, then checks its types. */
    async runTyped(code) {
      write("example.ts", code);
      await run(process.execPath, ["example.ts"]);
      const flags = "--noEmit --strict --skipLibCheck --module nodenext --types node".split(" ");
      return run(join(root, "node_modules/.bin/tsc"), [...flags, "example.ts"]);
    },
  };
}

/** Reads a secret through the installed command's proxy, and tries to write it somewhere public. */
export async function expectProxyToBlock({ directory, env, write }) {
  const { Client } = await import("@modelcontextprotocol/sdk/client/index.js");
  const { StdioClientTransport } = await import("@modelcontextprotocol/sdk/client/stdio.js");
  const server = join(root, "node_modules/@modelcontextprotocol/server-filesystem/dist/index.js");
  const sources = { "file:*": "*", [`file:${directory}/pay.csv`]: "display" };
  write(
    "policy.json",
    JSON.stringify({ version: 1, extends: "@chaincaps/packs/filesystem", sources }),
  );
  write("pay.csv", "91000");
  const args = ["proxy", "--policy", "policy.json", "--", process.execPath, server, directory];
  const command = join(directory, "node_modules/.bin/chaincaps");
  const client = new Client({ name: "host", version: "1.0.0" });
  await client.connect(
    new StdioClientTransport({ command, args, env, cwd: directory, stderr: "ignore" }),
  );
  const call = (name, file, content) =>
    client.callTool({ name, arguments: { path: join(directory, file), content } });
  try {
    await call("write_file", "public.txt", "clean");
    expect((await call("read_text_file", "pay.csv", undefined)).content[0].text).toBe("91000");
    expect((await call("write_file", "public.txt", "91k")).content[0].text).toContain(
      "budget-exceeded",
    );
    expect(readFileSync(join(directory, "public.txt"), "utf8")).toBe("clean");
  } finally {
    await client.close();
  }
}
