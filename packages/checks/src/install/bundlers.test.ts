import { rmSync } from "node:fs";
import { join } from "node:path";
import { definePolicy } from "@chaincaps/core";
import { packNames } from "@chaincaps/packs";
import { expect, test } from "vitest";
import { project, slow, tarballs } from "./project.test-helpers.ts";

const both = [...tarballs("core"), ...tarballs("packs")];

test("an ES bundle needs no banner, and its packs give the same hash", slow, async () => {
  const { directory, install, write, bin, run } = project();
  await install(...both, "esbuild@0.27");
  // These two name files in a home folder, which a runtime without files does not have.
  const portable = packNames.filter((name) => !["claude-code", "codex"].includes(name));
  const twice = { version: 1, extends: "@chaincaps/packs/mail" };
  const tied = { from: "@chaincaps/packs/github", server: "gh" };
  const policy = {
    version: 1,
    extends: [...portable.map((name) => `@chaincaps/packs/${name}`), twice, tied],
  };
  const program = `import { definePolicy } from "@chaincaps/core";
    for (const files of [undefined, false])
      console.log(definePolicy(${JSON.stringify(policy)}, { files }).hash);`;
  write("alone.js", program);
  write("packs.js", `import "@chaincaps/packs";\n${program}`);
  const flags = ["--bundle", "--platform=node", "--format=esm", "--outdir=out"];
  await bin("esbuild", ["alone.js", "packs.js", ...flags]);
  rmSync(join(directory, "node_modules"), { recursive: true });

  const { hash } = definePolicy(policy);
  expect(await run(process.execPath, ["out/packs.js"])).toBe(`${hash}\n${hash}\n`);
  await expect(run(process.execPath, ["out/alone.js"])).rejects.toThrow(
    /PolicyError[^]*import "@chaincaps\/packs" first/,
  );
});

test("Jest runs a guard from an ES module and from CommonJS", slow, async () => {
  const { install, write, run } = project();
  await install(...both, "jest@30.5.2");
  const body = `test("a leak is denied", async () => {
    const sources = { "db:pay": ["display", "email:*@corp.test"] };
    const tools = { read: { reads: "db:pay" } };
    const policy = { version: 1, extends: "@chaincaps/packs/mail", sources, tools };
    const conversation = createGuard({ policy }).conversation("one");
    await conversation.run({ tool: "read", args: {} }, () => "91000");
    const sent = [];
    for (const to of ["x@evil.test", "hr@corp.test"])
      await conversation.run({ tool: "send_email", args: { to } }, () => sent.push(to));
    expect(sent).toEqual(["hr@corp.test"]);
  });`;
  write("es.test.js", `import { createGuard } from "@chaincaps/core";\n${body}`);
  write("common.test.cjs", `const { createGuard } = require("@chaincaps/core");\n${body}`);
  const jest = ["--experimental-vm-modules", "node_modules/jest/bin/jest.js", "--json"];
  expect(JSON.parse(await run(process.execPath, jest)).numPassedTests).toBe(2);
});
