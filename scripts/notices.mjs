import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";

/** The licences of the other people's packages that a bundled file holds. */
export function notices({ moduleIds }) {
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
