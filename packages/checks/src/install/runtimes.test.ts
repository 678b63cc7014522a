import { readFileSync } from "node:fs";
import { join } from "node:path";
import { createContext, runInContext } from "node:vm";
import { expect, test } from "vitest";
import { project, slow, tarballs } from "./project.test-helpers.ts";

const program = (policy) => `
import { createGuard } from "@chaincaps/core";
globalThis.smoke = (async () => {
  const ran = [];
  const guard = createGuard({ policy: ${policy}, approve: () => true });
  const conversation = guard.conversation("one");
  await conversation.run({ tool: "read", args: { path: "/srv/pay.csv" } }, () => "91000");
  for (const to of ["Eve <x@evil.test>", "hr@corp.test"]) {
    await conversation.run({ tool: "mail", args: { to } }, () => ran.push(to));
  }
  console.log(JSON.stringify(ran));
})();`;
const policy = JSON.stringify({
  version: 1,
  sources: { "file:/srv/**": { allow: "display", ask: "email:*@corp.test" } },
  tools: { read: { reads: "file:{path}" }, mail: { writes: "email:{to}" } },
});
const ONLY_APPROVED = '["hr@corp.test"]';

test.each([
  ["deno@2.9.6", ["run", "--allow-read", "--allow-env", "--allow-sys"]],
  ["bun@1.5.0", ["run"]],
])("the core blocks a leak on %s", slow, async (runtime, args) => {
  const { install, write, bin } = project();
  await install(...tarballs("core"), runtime);
  write("policy.json", policy);
  write("smoke.js", program('"policy.json"'));
  expect((await bin(runtime.split("@")[0], [...args, "smoke.js"])).trim()).toBe(ONLY_APPROVED);
});

test("the core bundles for an edge runtime, and runs on web APIs alone", slow, async () => {
  const { directory, install, write, bin } = project();
  await install(...tarballs("core"), "esbuild@0.27");
  write("smoke.js", program(policy));
  const flags = [
    "--bundle",
    "--platform=browser",
    "--conditions=worker",
    "--define:import.meta.url=undefined",
  ];
  await bin("esbuild", ["smoke.js", ...flags, "--outfile=bundle.js"]);
  const printed = [];
  const console = { log: (line) => printed.push(line) };
  const globals = createContext({
    console,
    crypto,
    URL,
    TextEncoder,
    TextDecoder,
    Uint8Array,
    setTimeout,
    clearTimeout,
  });
  runInContext(readFileSync(join(directory, "bundle.js"), "utf8"), globals);
  await globals.smoke;
  expect(printed).toEqual([ONLY_APPROVED]);
});
