// Joins the 200 or so modules of the proxy into a few files in dist/proxy, and those of a coding
// host's commands in dist/hook. A host starts these often, and finding and linking the modules would be slow.
// An install from git runs this on whichever Node it has, 20 included.
import { copyFileSync } from "node:fs";
import { join } from "node:path";
import { build } from "rolldown";
import { notices } from "../../scripts/notices.mjs";

const near = (path) => join(import.meta.dirname, path);
/** Loaded only when a flag or a sign-in asks for them. */
const drivers = ["pg", "@redis/client", "@modelcontextprotocol/client"];

const bundles = { proxy: ["proxy"], hook: ["hook", "shell", "status"] };

for (const [name, commands] of Object.entries(bundles)) {
  const isOtherCommand = (id) =>
    id.startsWith("./commands/") && !commands.some((one) => id === `./commands/${one}.js`);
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

// The launcher copies this file from beside itself into each sandbox.
const inside = new URL("inside.js", import.meta.resolve("@chaincaps/hooks/launcher"));
copyFileSync(inside, near("dist/hook/inside.js"));
