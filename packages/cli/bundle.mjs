// Joins the proxy's 200 or so modules into a few files in dist/proxy. A host starts a proxy for each
// of its servers, and finding and linking the modules one by one would take most of that time.
// An install from git runs this on whichever Node it has, 20 included.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { build } from "rolldown";

const near = (path) => join(import.meta.dirname, path);
const otherCommand = /^\.\/commands\/(?!proxy\.js)/;
/** Loaded only when a flag asks for them. */
const drivers = ["pg", "@redis/client"];

/** The licences of the other people's packages that a file holds. */
function notices({ moduleIds }) {
  const folders = moduleIds.flatMap(
    (id) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(id.replaceAll("\\", "/"))?.[0] ?? [],
  );
  const texts = [...new Set(folders)].map((folder) => {
    const { name } = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
    const licence = readdirSync(folder).find((file) => /^LICEN[CS]E/.test(file));
    return `${name}\n\n${readFileSync(join(folder, licence), "utf8")}`;
  });
  return texts.map((text) => `/*! ${text}*/`).join("\n");
}

await build({
  input: near("dist/main.js"),
  platform: "node",
  external: (id) => otherCommand.test(id) || drivers.includes(id),
  output: {
    dir: near("dist/proxy"),
    cleanDir: true,
    postFooter: notices,
    comments: false,
  },
});
