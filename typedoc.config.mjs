// The API reference in docs/api: one page for each public entry point.
import { join, relative } from "node:path";
import { publishedPackages, root } from "./scripts/workspaces.mjs";

const internal =
  /^@chaincaps\/(hooks|core\/(kit|engine)|reply\/language-model|mcp\/(proxy|client-config))/;

const entries = publishedPackages().flatMap(({ name, directory, exports }) =>
  Object.entries(exports)
    .filter(([, targets]) => targets["@chaincaps/source"])
    .map(([subpath, targets]) => ({
      name: name + subpath.slice(1),
      file: join(directory, targets["@chaincaps/source"]),
    }))
    .filter((entry) => !internal.test(entry.name)),
);

function namePagesAsImported(app) {
  app.converter.on("createDeclaration", (context, reflection) => {
    if (!reflection.parent.isProject()) return;
    const file = context.getSymbolFromReflection(reflection)?.declarations[0].fileName;
    const entry = entries.find((entry) => file && relative(entry.file, file) === "");
    if (entry) reflection.name = entry.name.replace("@chaincaps/", "");
  });
}

/** Drops the sections that only repeat a signature, and puts the re-exports on one line. */
function shorten(page) {
  const repeats =
    /^#{4,6} (Type Parameters|Parameters|Returns|Overrides|Inherited from|Implementation of|Extended by)\n[^]*?(?=^#|$(?![^]))/gm;
  const [own, references] = page.replaceAll("\n***\n", "").split("## References\n");
  const names = references?.match(/\[.+\]\(.+\)/g).join(", ");
  const body = own
    .replace(repeats, "")
    .replace(/^#{4,6} Type Literal\n\n|<a id="property-.*?<\/a> /gm, "");
  return `${body.trimEnd()}\n${names ? `\n## Also exported\n\n${names}\n` : ""}`;
}

function shortenPages(app) {
  app.renderer.on("endPage", (page) => {
    page.contents = `<!-- Made from the JSDoc by \`npm run docs:api\`. -->\n\n${shorten(page.contents)}`;
  });
}

export default {
  name: "API reference",
  entryPoints: entries.map(({ file }) => file),
  out: join(root, "docs/api"),
  plugin: ["typedoc-plugin-markdown", namePagesAsImported, shortenPages],
  logLevel: "Warn",
  treatWarningsAsErrors: true,
  // `npm run typecheck` does that.
  skipErrorChecking: true,
  readme: "none",
  router: "module",
  flattenOutputFiles: true,
  disableSources: true,
  excludeExternals: true,
  excludeInternal: true,
  excludeProtected: true,
  // They are fragments for an editor's tooltip. Every example in the manual is one that runs.
  excludeTags: ["@example"],
  groupOrder: ["Functions", "Classes", "Interfaces", "*", "References"],
  sort: ["source-order"],
  hidePageHeader: true,
  hideBreadcrumbs: true,
  pageTitleTemplates: { module: "@chaincaps/{name}" },
  expandParameters: true,
  expandObjects: true,
  parametersFormat: "table",
  interfacePropertiesFormat: "table",
  classPropertiesFormat: "table",
  typeAliasPropertiesFormat: "table",
  typeDeclarationFormat: "table",
  propertyMembersFormat: "table",
  tableColumnSettings: {
    hideDefaults: true,
    hideInherited: true,
    hideModifiers: true,
    hideOverrides: true,
    hideSources: true,
  },
};
