import { pathToFileURL } from "node:url";
import { test } from "vitest";
import { root } from "../../../../scripts/workspaces.mjs";
import { expectProxyToBlock, project, slow } from "./project.test-helpers.ts";

// This installs the last commit, not the working tree.
test("the command installs from git and blocks a leak", slow, async () => {
  const folder = project();
  await folder.install(`git+${pathToFileURL(root).href}`);
  await expectProxyToBlock(folder);
});
