// Writes the package's entry, which carries the text of every pack, since bundlers leave YAML files
// behind. The core looks there for a pack that it cannot find as a file.
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";

const manifests = join(import.meta.dirname, "manifests");
const texts = readdirSync(manifests).map((file) => [
  `@chaincaps/packs/${basename(file, ".yaml")}`,
  readFileSync(join(manifests, file), "utf8"),
]);

writeFileSync(
  join(import.meta.dirname, "dist/embedded.js"),
  `export * from "./mod.js";
globalThis[Symbol.for("chaincaps.packs")] = new Map(${JSON.stringify(texts, null, 2)});
`,
);
