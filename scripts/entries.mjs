// Writes the root's dist/, through which the one package `chaincaps` offers `@chaincaps/NAME` as
// `chaincaps/NAME`. All of them then share one copy of the core, and so one running tool call.
import { cpSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join, posix } from "node:path";
import { publishedPackages, readManifest, root } from "./workspaces.mjs";

const dist = join(root, "dist");
const { bundleDependencies } = readManifest(root);
rmSync(dist, { recursive: true, force: true });

for (const { name, directory, exports } of publishedPackages()) {
  const short = posix.basename(name);
  // An adapter is copied in: as a dependency, it would have npm install its framework for everyone.
  const isCopied = !bundleDependencies.includes(name);
  if (isCopied) cpSync(join(directory, "dist"), join(dist, short, "dist"), { recursive: true });
  for (const [subpath, target] of Object.entries(exports)) {
    if (!target.types) continue;
    const entry = posix.join(short, subpath);
    const from = isCopied
      ? `./${posix.relative(posix.dirname(entry), posix.join(short, target.default))}`
      : posix.join(name, subpath);
    mkdirSync(dirname(join(dist, entry)), { recursive: true });
    for (const extension of [".js", ".d.ts"])
      writeFileSync(join(dist, entry + extension), `export * from "${from}";\n`);
  }
}
