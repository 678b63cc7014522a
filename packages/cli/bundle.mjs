// Joins the 200 or so modules of the proxy into a few files in dist/proxy, and those of the hook in
// dist/hook. A host starts these often, and finding and linking the modules would take most of that time.
// An install from git runs this on whichever Node it has, 20 included.
import { join } from "node:path";
import { build } from "rolldown";
import { notices } from "../../scripts/notices.mjs";

const near = (path) => join(import.meta.dirname, path);
/** Loaded only when a flag asks for them. */
const drivers = ["pg", "@redis/client"];

for (const name of ["proxy", "hook"]) {
  const isOtherCommand = (id) => id.startsWith("./commands/") && id !== `./commands/${name}.js`;
  await build({
    input: near("dist/main.js"),
    platform: "node",
    external: (id) => isOtherCommand(id) || drivers.includes(id),
    output: {
      dir: near(`dist/${name}`),
      cleanDir: true,
      postFooter: notices,
      comments: { legal: true, annotation: false, jsdoc: false },
    },
  });
}
