import { expect, test } from "vitest";
import { publishedPackages, readManifest, root } from "../../../scripts/workspaces.mjs";

// npm bundles the workspaces when it installs this repository from git, but not always what they depend on.
test("the root lists everything that the command and the libraries need", () => {
  const needed = publishedPackages();
  const ours = publishedPackages(["@chaincaps/cli", "@chaincaps/reply"])
    .map(({ name }) => name)
    .sort();
  const all = Object.assign(
    {},
    ...needed.map(({ dependencies }) => dependencies),
    ...ours.map((name) => ({ [name]: "*" })),
  );
  const { dependencies, bundleDependencies } = readManifest(root);
  expect(dependencies).toEqual(all);
  expect(bundleDependencies).toEqual(ours);
});

// With a range, or required, a framework would stop the install of someone who does not use its adapter.
test("the root takes any version of each adapter's framework, or none", () => {
  const { bundleDependencies, peerDependencies, peerDependenciesMeta } = readManifest(root);
  const frameworks = publishedPackages()
    .filter(({ name }) => !bundleDependencies.includes(name))
    .flatMap((adapter) => Object.keys(adapter.peerDependencies));
  const each = (value) => Object.fromEntries(frameworks.map((name) => [name, value]));
  expect(peerDependencies).toEqual(each("*"));
  expect(peerDependenciesMeta).toEqual(each({ optional: true }));
});
