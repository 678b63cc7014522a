// Preloaded into every process of oldest.mjs, to log the folder of each package that it loads.
import { appendFileSync } from "node:fs";
import { registerHooks } from "node:module";
import { fileURLToPath } from "node:url";

const seen = new Set();

registerHooks({
  resolve(specifier, context, next) {
    const resolved = next(specifier, context);
    const folder = /^file:.*\/node_modules\/(@[^/]+\/)?[^/.][^/]*(?=\/)/.exec(resolved.url)?.[0];
    if (folder && !seen.has(folder)) {
      seen.add(folder);
      appendFileSync(process.env.CHAINCAPS_PACKAGE_LOG, `${fileURLToPath(folder)}\n`);
    }
    return resolved;
  },
});
