import { join } from "node:path";
import ts from "typescript";
import { root } from "../../../../scripts/workspaces.mjs";

/**
 * A compiler that sees `specifiers` as a program would that imports them. It reads the workspaces'
 * source, or with `built` their declarations. `files` are compiled along.
 */
export function compile(specifiers, { built = false, files = [] } = {}) {
  const { config } = ts.readConfigFile(join(root, "tsconfig.base.json"), ts.sys.readFile);
  const options = {
    ...ts.convertCompilerOptionsFromJson(config.compilerOptions, root).options,
    customConditions: built ? [] : ["@chaincaps/source"],
    typeRoots: [join(root, "node_modules/@types")],
    skipLibCheck: false,
  };
  const importer = join(import.meta.dirname, "importer.ts").replaceAll("\\", "/");
  const text = specifiers.map((name, index) => `import * as m${index} from "${name}";`).join("\n");
  const host = ts.createCompilerHost(options);
  host.readFile = (path) => (path === importer ? text : ts.sys.readFile(path));
  const program = ts.createProgram([importer, ...files], options, host);
  const checker = program.getTypeChecker();

  /** The exports of a module by name, or undefined if it does not resolve. */
  function exportsOf(specifier) {
    const { moduleSpecifier } =
      program.getSourceFile(importer).statements[specifiers.indexOf(specifier)];
    const module = checker.getSymbolAtLocation(moduleSpecifier);
    if (!module) return undefined;
    // A class behind `export type` is no member of the module's object.
    const values = checker.getPropertiesOfType(checker.getTypeOfSymbol(module));
    const entries = checker.getExportsOfModule(module).flatMap((exported) => {
      const symbol = resolveAlias(checker, exported);
      const isValue = values.some(({ name }) => name === exported.name);
      const isType = Boolean(symbol.flags & ts.SymbolFlags.Type);
      return isInternal(symbol) ? [] : [[exported.name, { symbol, isValue, isType }]];
    });
    return new Map(entries);
  }

  return { program, checker, exportsOf };
}

export const resolveAlias = (checker, symbol) =>
  symbol.flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(symbol) : symbol;

export const isInternal = (symbol) => symbol.getJsDocTags().some(({ name }) => name === "internal");

/** Declared by the language or by a dependency. Workspaces resolve to their real paths. */
export const isForeign = (symbol) =>
  symbol?.declarations?.every((node) => node.getSourceFile().fileName.includes("/node_modules/")) ??
  false;
