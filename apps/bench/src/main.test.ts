import { spawnSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";

const main = fileURLToPath(new URL("main.ts", import.meta.url));

test.each([
  [[], "Usage: npm run bench"],
  [["secure"], 'There is no benchmark "secure"'],
  [["security", "--jsno"], "--jsno"],
  [["security", "--agentdojo", "no-such-folder"], "holds no AgentDojo traces"],
  [["security", "--agentdyn", "no-such-folder"], "holds no AgentDyn runs"],
])("%j is bad usage", (args, message) => {
  const { status, stdout, stderr } = spawnSync(
    process.execPath,
    ["--conditions=@chaincaps/source", main, ...args],
    { encoding: "utf8" },
  );
  expect({ status, stdout }).toEqual({ status: 2, stdout: "" });
  expect(stderr).toContain(message);
});
