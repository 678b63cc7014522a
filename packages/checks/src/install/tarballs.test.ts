import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { publishedPackages, root } from "../../../../scripts/workspaces.mjs";
import { examplesIn } from "../docs.test-helpers.ts";
import { expectProxyToBlock, project, slow, tarballs, tested } from "./project.test-helpers.ts";

const frameworks = {
  langchain: ["langchain", "@langchain/core", "@langchain/langgraph"],
  "ai-sdk": ["ai"],
  mastra: ["@mastra/core"],
  mcp: ["@modelcontextprotocol/sdk"],
};

// Each README's example asserts that its leak was blocked.
test.each(Object.keys(frameworks))(
  "%s installs alone, and its README's example blocks a leak",
  slow,
  async (name) => {
    const { directory, install, runTyped } = project();
    await install(...tarballs(name), ...[...frameworks[name], "zod", "@types/node"].map(tested));
    const others = ["langchain", "ai-sdk", "mastra"]
      .filter((other) => other !== name)
      .flatMap((other) => frameworks[other]);
    expect(others.filter((other) => existsSync(join(directory, "node_modules", other)))).toEqual(
      [],
    );

    const [{ code }] = examplesIn(`packages/${name}/README.md`);
    expect(code).toMatch(/\bassert[.(]/);
    await runTyped(code);
  },
);

test("the command installs from tarballs and blocks a leak", slow, async () => {
  const folder = project();
  await folder.install(...tarballs("cli"));
  await expectProxyToBlock(folder);
});

test.each(publishedPackages())("$name passes publint and attw", slow, async ({ name, exports }) => {
  const { run } = project();
  const tarball = tarballs(name.split("/")[1]).at(-1);
  await expect(
    run(join(root, "node_modules/.bin/publint"), ["--strict", tarball]),
  ).resolves.toContain("All good");
  const typed = Object.keys(exports).filter((path) => exports[path].types);
  if (typed.length === 0) return;
  const args = [
    tarball,
    "--profile",
    "esm-only",
    "--no-definitely-typed",
    "--entrypoints",
    ...typed,
  ];
  await run(join(root, "node_modules/.bin/attw"), args);
});
