// Plain JavaScript, because npm runs `prepare` on whichever Node installs this repository.
import { readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";

export const root = dirname(dirname(fileURLToPath(import.meta.url)));

export function readManifest(directory) {
  return JSON.parse(readFileSync(join(directory, "package.json"), "utf8"));
}

/** The published packages that `names` need, or all of them, each after those that it depends on. */
export function publishedPackages(names) {
  const all = new Map(
    readdirSync(join(root, "packages"), { withFileTypes: true })
      .filter((entry) => entry.isDirectory())
      .map(({ name }) => join(root, "packages", name))
      .map((directory) => ({ ...readManifest(directory), directory }))
      .filter((manifest) => !manifest.private)
      .map((manifest) => [manifest.name, manifest]),
  );
  const ordered = new Set();
  const visit = (name) => {
    const manifest = all.get(name);
    if (!manifest || ordered.has(manifest)) return;
    Object.keys(manifest.dependencies ?? {}).forEach(visit);
    ordered.add(manifest);
  };
  (names ?? [...all.keys()]).forEach(visit);
  return [...ordered];
}
