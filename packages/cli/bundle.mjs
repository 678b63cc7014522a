// Joins the proxy's 200 or so modules into a few files in dist/proxy. A host starts a proxy for each
// of its servers, and finding and linking the modules one by one would take most of that time.
// An install from git runs this on whichever Node it has, 20 included.
import { join } from "node:path";
import { build } from "rolldown";
import { notices } from "../../scripts/notices.mjs";

const near = (path) => join(import.meta.dirname, path);
const otherCommand = /^\.\/commands\/(?!proxy\.js)/;
/** Loaded only when a flag asks for them. */
const drivers = ["pg", "@redis/client"];

await build({
  input: near("dist/main.js"),
  platform: "node",
  external: (id) => otherCommand.test(id) || drivers.includes(id),
  output: {
    dir: near("dist/proxy"),
    cleanDir: true,
    postFooter: notices,
    comments: { legal: true, annotation: false, jsdoc: false },
  },
});
