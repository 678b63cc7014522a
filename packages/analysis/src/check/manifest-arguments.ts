import {
  type Argument,
  argumentsOf,
  clausesOf,
  closest,
  listOf,
  type Manifest,
  mayHave,
  searchesAmongOthers,
  type Template,
} from "@chaincaps/core/engine";
import { type CatalogTool, fullName } from "../catalog/catalog.ts";
import { type ArgumentRole, argumentRoles, isDelivery } from "../infer/argument-role.ts";
import { destinationKinds, linksIn } from "../infer/templates.ts";
import { roleOf } from "../infer/tool-role.ts";
import { sendVerbs } from "../infer/verbs.ts";
import type { Finding } from "./finding.ts";

function holesIn(templates: readonly Template[]) {
  return templates.flatMap((template) =>
    template.holes
      .flatMap((hole) => [hole, ...listOf(hole.folder)])
      .flatMap((hole) =>
        hole.fields
          .filter((field) => field.from === "args")
          .map((field) => ({ template, hole, path: field.path.join(".") })),
      ),
  );
}

const related = (a: string, b: string) => a === b || a.startsWith(`${b}.`) || b.startsWith(`${a}.`);

/** Every argument that a manifest names, with who names it, and whether it can do without. */
function mentionsIn(manifest: Manifest, has: (path: string) => boolean) {
  const clauses = clausesOf(manifest);
  const folders = clauses.flatMap(({ holes }) => holes.map(({ folder }) => folder));
  const holes = holesIn(clauses).map(({ template, hole, path }) => {
    const hasOther = hole.fields.some((one) => one.from !== "args" || has(one.path.join(".")));
    const isSpare = !folders.includes(hole) && (hole.optional || hasOther);
    return { by: `"${template.text}"`, path, isSpare };
  });
  const tested = clauses.flatMap(({ text, when = [] }) =>
    when
      .filter(({ field }) => field.from === "args")
      .map(({ field }) => ({
        by: `The condition of "${text}"`,
        path: field.path.join("."),
        isSpare: false,
      })),
  );
  const unsent = manifest.unsent.map((path) => ({ by: '"unsent"', path, isSpare: true }));
  return [...unsent, ...holes, ...tested];
}

/** Holes, conditions and `unsent` names for an argument which none of the manifest's tools has. */
export function unknownArguments(manifest: Manifest, tools: readonly CatalogTool[]): Finding[] {
  const rule = manifest.location;
  const has = (path: string) => tools.some((tool) => mayHave(tool, path));
  const mentions = mentionsIn(manifest, has);
  const unused = tools
    .flatMap((tool) => argumentsOf(tool).map(({ path }) => path))
    .filter((path) => !mentions.some((one) => one.path === path));
  const tool = tools[0] && fullName(tools[0]);
  const findings = mentions
    .filter(({ path }) => !has(path))
    .map(({ by, path, isSpare }): Finding => {
      const [root = ""] = path.split(".");
      const likely = has(root) ? closest(path, unused) : closest(root, unused);
      const isTypo = likely !== undefined && path.length + likely.length > 4;
      return {
        code: "unknown-argument",
        severity: isSpare && !isTypo ? "warning" : "error",
        message: `${by} names the argument "${path}", which ${tool ?? ""} does not have.`,
        fix: likely ? `Did you mean "${likely}"?` : "Use a name from the tool's schema.",
        tool,
        argument: path,
        rule,
      };
    });
  return [...new Map(findings.map((finding) => [finding.argument, finding])).values()];
}

/** Holes that name an object, where only a field of it can be a scope. */
export function objectArguments(manifest: Manifest, tool: CatalogTool): Finding[] {
  const all = argumentsOf(tool);
  const holes = holesIn([...manifest.reads, ...manifest.writes]);
  return all.flatMap(({ path, types }): Finding[] => {
    const use = holes.find((one) => one.path === path && one.hole.filters.length === 0);
    const field = use && all.find((one) => one.path.startsWith(`${path}.`));
    if (!field || types.some((type) => type !== "object")) return [];
    return [
      {
        code: "unknown-argument",
        severity: "error",
        message: `"${use.template.text}" names "${path}", which is an object, so ${fullName(tool)} is denied whenever it is given.`,
        fix: `Name one of its fields, such as "${field.path}".`,
        tool: fullName(tool),
        argument: path,
        rule: manifest.location,
      },
    ];
  });
}

/** Whether the templates stand for a whole region of some kind, whatever the arguments say. */
function isWide(templates: readonly Template[], kind?: string): boolean {
  return templates.some(
    (one) =>
      one.kind === "*" ||
      ((kind === undefined || one.kind === kind) &&
        /\*|\{result/.test(one.text.replace(/\?\? \*/g, ""))),
  );
}

function gapOf(manifest: Manifest, tool: CatalogTool, argument: Argument, role: ArgumentRole) {
  if (/^(text|url)$/.test(role) && searchesAmongOthers(manifest, argument.path)) return;
  const { reads, writes } = manifest;
  const isIn = (templates: readonly Template[], links = false) =>
    holesIn(templates).some(
      ({ path, hole }) =>
        related(path, argument.path) && (!links || hole.filters.includes("links")),
    );
  const { does, verb = "" } = roleOf(tool);
  const onlyReads = does === "read" || writes.length === 0;
  const kind = destinationKinds[role];
  const hole = `{${argument.path}${argument.required ? "" : "?"}}`;
  if (role === "code" || role === "sql") {
    if (isWide(writes) || (role === "sql" && (isWide(reads) || writes.length > 0))) return;
    if (manifest.isolate || writes.some(({ holes }) => holes.length === 0)) return;
    const all = role === "sql" ? "db:*" : "*";
    return { what: "code, which no template can see into", fix: `Read and write "${all}".` };
  }
  // A write of the account that it belongs to is a sound manifest too.
  if (role === "password") return;
  if (role === "text") {
    // Where one text's links are checked, or mail goes out, every text may be rendered.
    const isRendered = holesIn(writes).some(
      ({ hole, template }) => template.kind === "email" || hole.filters.includes("links"),
    );
    const pushesCode = verb === "push" && writes.some((write) => write.kind === "repo");
    const sends = writes.length > 0 && ((sendVerbs.has(verb) && !pushesCode) || isRendered);
    if (!sends || isIn(writes, true) || isWide(writes, "url")) return;
    return {
      what: "text whose links may be fetched",
      fix: `Add "${linksIn(argument)}" to its writes.`,
    };
  }
  const isOrigin =
    /^(path|folder|attachment)$/.test(role) || (onlyReads && /^(channel|repo)$/.test(role));
  if (isOrigin) {
    const isFile = /^(path|folder|attachment)$/.test(role);
    if (isIn([...reads, ...writes]) || isWide([...reads, ...writes], isFile ? "file" : undefined))
      return;
    // A path into a repository or drive of which the manifest reads or writes the whole.
    if (
      role === "path" &&
      [...reads, ...writes].some((one) => one.kind !== "file" && isWide([one]))
    )
      return;
    return {
      what: "something that it reads or writes",
      fix: `Add a template such as "${kind ?? "file"}:${hole}".`,
    };
  }
  if (kind === undefined || (onlyReads && !/url|path|outlet/.test(role) && !isDelivery(argument)))
    return;
  if (isIn(writes) || isWide(writes, /^(url|email|file)$/.test(kind) ? kind : undefined)) return;
  if (role === "output-path" && !argument.required && isIn(reads)) return;
  const template = role === "repo" ? "repo:{owner}/{repo}" : `${kind}:${hole}`;
  return { what: "a destination", fix: `Add "${template}" to its writes.` };
}

/** Arguments that seem to name a destination or an origin, and that no template covers. */
export function uncoveredArguments(manifest: Manifest, tool: CatalogTool): Finding[] {
  return [...argumentRoles(tool)].flatMap(([argument, role]): Finding[] => {
    const gap = gapOf(manifest, tool, argument, role);
    if (!gap) return [];
    return [
      {
        code: role === "text" ? "unchecked-links" : "uncovered-argument",
        severity: role === "text" ? "warning" : "error",
        message: `The argument "${argument.path}" of ${fullName(tool)} looks like ${gap.what}, and nothing checks it.`,
        fix: gap.fix,
        tool: fullName(tool),
        argument: argument.path,
        rule: manifest.location,
      },
    ];
  });
}
