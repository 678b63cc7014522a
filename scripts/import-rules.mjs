// Lint rules on relative imports. Type imports count, which the published rules leave out.
import { existsSync, readFileSync } from "node:fs";
import { basename, dirname, resolve } from "node:path";
import ts from "typescript";

function importsOf(file) {
  const text = existsSync(file) ? readFileSync(file, "utf8") : "";
  return ts
    .preProcessFile(text)
    .importedFiles.filter(({ fileName }) => fileName.startsWith("."))
    .map(({ fileName }) => resolve(dirname(file), fileName));
}

function reaches(start, goal) {
  const found = new Set([start]);
  for (const file of found) for (const next of importsOf(file)) found.add(next);
  return found.has(goal);
}

/** A rule that reports each relative import of which `objection` has something to say. */
function rule(objection) {
  return {
    meta: { schema: false },
    create: (context) => ({
      "ImportDeclaration, ExportNamedDeclaration, ExportAllDeclaration"({ source }) {
        if (!source?.value.startsWith(".")) return;
        const { filename, options } = context;
        const message = objection(filename, resolve(dirname(filename), source.value), options);
        if (message) context.report({ node: source, message });
      },
    }),
  };
}

export const importRules = {
  "no-cycle": rule((from, to) => reaches(to, from) && "This import leads back to this file."),
  "folder-order": rule((from, to, order) => {
    const [own, other] = [from, to].map((file) => basename(dirname(file)));
    if (own === "src") return undefined;
    if (!order.includes(own)) return `Give ${own}/ a place in the order of folders.`;
    return order.indexOf(other) > order.indexOf(own) && `${own}/ may not import from ${other}/.`;
  }),
};
