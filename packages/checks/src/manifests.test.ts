import { expect, test } from "vitest";
import { publishedPackages, readManifest, root } from "../../../scripts/workspaces.mjs";

// npm bundles the workspaces when it installs this repository from git, but not what they depend on.
test("the root lists everything that the command needs", () => {
  const needed = publishedPackages(["@chaincaps/cli"]);
  const ours = needed.map(({ name }) => name).sort();
  const all = Object.assign(
    {},
    ...needed.map(({ dependencies }) => dependencies),
    ...ours.map((name) => ({ [name]: "*" })),
  );
  const { dependencies, bundleDependencies } = readManifest(root);
  expect(dependencies).toEqual(all);
  expect(bundleDependencies).toEqual(ours);
});
