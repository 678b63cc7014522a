import { readdirSync } from "node:fs";
import { dirname, join } from "node:path";
import ts from "typescript";
import { publishedPackages } from "../../../../../scripts/workspaces.mjs";
import { compile, isForeign, resolveAlias } from "../program.test-helpers.ts";

const internal = [
  "@chaincaps/core/engine",
  "@chaincaps/core/kit",
  "@chaincaps/core/kit/exports",
  "@chaincaps/reply/language-model",
  "@chaincaps/mcp/proxy",
  "@chaincaps/mcp/client-config",
];

function publicSubpaths() {
  const [modules, files] = [[], []];
  for (const { name, exports, directory } of publishedPackages()) {
    for (const [subpath, target] of Object.entries(exports)) {
      const specifier = name + subpath.slice(1);
      if (internal.includes(specifier)) continue;
      if (typeof target !== "string") modules.push(specifier);
      else if (!target.includes("*")) files.push(specifier);
      else {
        const stems = readdirSync(join(directory, dirname(target))).map((f) => f.split(".")[0]);
        files.push(...stems.map((stem) => specifier.replace("*", stem)));
      }
    }
  }
  return { modules, files };
}

/** Gathers declarations, and all that they mention, in one scope. */
function rollUp(checker) {
  const names = new Map();
  const [imports, statements] = [[], []];
  const printer = ts.createPrinter({ removeComments: true });

  function nameOf(mention) {
    const symbol = resolveAlias(checker, mention);
    if (names.has(symbol)) return names.get(symbol);
    const stem = isForeign(symbol) ? mention.name : symbol.name;
    let name = stem;
    for (let n = 2; [...names.values()].includes(name); n++) name = `${stem}$${n}`;
    names.set(symbol, name);
    if (isForeign(symbol)) {
      const [specifier] = mention.declarations;
      const from = ts.findAncestor(specifier, ts.isImportDeclaration).moduleSpecifier.getText();
      const imported = (specifier.propertyName ?? specifier.name).text;
      imports.push(
        `import { ${imported === name ? name : `${imported} as ${name}`} } from ${from};`,
      );
    } else {
      for (const node of symbol.declarations) statements.push(print(statementOf(node)));
    }
    return name;
  }

  const statementOf = (node) => (ts.isVariableDeclaration(node) ? node.parent.parent : node);
  const isTopLevel = (node) => ts.isSourceFile(statementOf(node).parent ?? node);

  function print(statement) {
    const rename = (context) => {
      const visit = (node) => {
        const symbol = ts.isIdentifier(node) && checker.getSymbolAtLocation(node);
        const [declaration] = (symbol && symbol.declarations) || [];
        const isOurs = declaration && !isForeign(symbol);
        return isOurs && (ts.isImportSpecifier(declaration) || isTopLevel(declaration))
          ? ts.factory.createIdentifier(nameOf(symbol))
          : ts.visitEachChild(node, visit, context);
      };
      return visit;
    };
    const [renamed] = ts.transform(statement, [rename]).transformed;
    const text = printer.printNode(ts.EmitHint.Unspecified, renamed, statement.getSourceFile());
    return text.replace(/^(export )?/, "export ");
  }

  return { nameOf, text: () => [...imports, ...statements, ""].join("\n") };
}

/** The public declarations in one file, and which of them each subpath exports under which name. */
export function pinExports() {
  const { modules, files } = publicSubpaths();
  const { checker, exportsOf } = compile(modules, { built: true });
  const declarations = rollUp(checker);
  const pinned = {};
  for (const specifier of modules) {
    const { values, types } = (pinned[specifier] = { values: {}, types: {} });
    for (const [name, { symbol, isValue, isType }] of exportsOf(specifier)) {
      if (isValue) values[name] = declarations.nameOf(symbol);
      if (isType) types[name] = declarations.nameOf(symbol);
    }
  }
  return { "exports.json": { modules: pinned, files }, "exports.d.mts": declarations.text() };
}
