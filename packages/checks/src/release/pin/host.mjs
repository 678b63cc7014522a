import { copyFileSync, readFileSync } from "node:fs";
import { dumpSqlite } from "../databases.test-helpers.ts";
import { conditions, machine, main, plainProxy } from "../host.test-helpers.ts";

const flags = {
  "host.jsonc": [],
  "host.toml": [
    "--command",
    "chaincaps",
    "--conversation",
    "work",
    "--store",
    "own.db",
    "--shadow",
  ],
};

/** Host configs as `wrap` leaves them, and the store that a proxy leaves in its home. */
export async function pinHost(input) {
  const { folder, path, run, callThrough, remove } = machine(input("policy.yaml"));
  const files = {};
  for (const [name, more] of Object.entries(flags)) {
    copyFileSync(input(name), path(name));
    const { status, stderr } = run("wrap", "--policy", "policy.yaml", ...more, name);
    if (status !== 0) throw new Error(stderr);
    // As an installed command would have written it.
    files[`wrapped-${name}`] = readFileSync(path(name), "utf8")
      .replaceAll(folder, "/srv/agent")
      .replaceAll(process.execPath, "/usr/bin/node")
      .replaceAll(`"${conditions}", "${main}"`, '"/usr/bin/chaincaps"');
  }
  await callThrough(plainProxy, [{ tool: "list_rows", args: {} }]);
  files["home.sql"] = dumpSqlite(path("home/state.db"));
  remove();
  return files;
}
