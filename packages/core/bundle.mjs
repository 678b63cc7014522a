// Joins the ES build of `yaml` into the one module that uses it. On Node that package offers only
// CommonJS, whose `require("process")` crashes an application that is bundled as an ES module.
import { join } from "node:path";
import { build } from "rolldown";
import { notices } from "../../scripts/notices.mjs";

const file = join(import.meta.dirname, "dist/policy/yaml.js");

await build({
  input: file,
  platform: "browser",
  external: (id, importer, isResolved) => !isResolved && importer === file && id !== "yaml",
  output: { file, postBanner: notices },
});
