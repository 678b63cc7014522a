import type { Bound } from "../budget/budget.ts";
import { limits } from "../limits.ts";
import { isScopeless } from "../names/canonical.ts";
import { type Renderer, renderers } from "../names/links.ts";
import { GLOBSTAR, STAR } from "../scope/glob.ts";
import { closest } from "../text/suggest.ts";

const filters = ["links", "keys", "values"] as const;
const bounds = ["origin", "named", "readers", "known", "linked"] as const satisfies Bound[];
export type Filter = (typeof filters)[number];

export interface Field {
  readonly from: "args" | "result" | "vars";
  readonly path: readonly string[];
}

/** In place of an argument's name: all those that the manifest does not name. */
export const OTHER_ARGUMENTS = "*";

export interface Hole {
  /** As written, braces included. */
  readonly text: string;
  readonly fields: readonly Field[];
  /** Scope text to use when no field has a value: a literal, or a wildcard. */
  readonly fallback: string | undefined;
  readonly optional: boolean;
  /** Whether its value may span segments. */
  readonly spans: boolean;
  readonly filters: readonly Filter[];
  /** Who would turn the text into links. */
  readonly renderer?: Renderer | undefined;
  /** The argument that holds the folder against which the tool resolves this path. */
  readonly folder?: Hole | undefined;
  /** In a URL: its query, its end, or before either. In a file's path: after a folder. */
  readonly place?: "query" | "tail" | "inner" | "subpath" | undefined;
}

/** A pattern or a manifest's template: one grammar serves both. */
export interface Template {
  /** Without the marks around what is {@link QUOTED}. */
  readonly text: string;
  readonly written: string;
  readonly kind: string;
  /** Literal scope text, with {@link STAR} for each wildcard, and holes. */
  readonly parts: readonly (string | Hole)[];
  readonly holes: readonly Hole[];
  readonly bound?: Bound;
  readonly usesResult: boolean;
  /** Whether the policy, and not a caller, wrote the shape of the scope. */
  readonly isPattern: boolean;
}

/** `{'[0-9]'}` is just those characters. It tells a name from the wildcard that it looks like. */
export const QUOTED = /(?<!\$)\{(["'])((?:[^{}*$]|\$(?!\w))+)\1\}/g;

/** A mistake in a pattern or template. */
export class SyntaxProblem extends Error {
  readonly fix: string;

  constructor(message: string, fix: string) {
    super(message);
    this.fix = fix;
  }
}

export function parseField(text: string, variable = false): Field {
  if (!/^[\p{L}\p{N}_$@-]+(\.[\p{L}\p{N}_$@-]+)*$/u.test(text)) {
    const fix = text.includes(",")
      ? "Patterns have no {a,b} alternatives: write one pattern for each."
      : "Write a hole like {path}, {message.to} or {result.owner}.";
    throw new SyntaxProblem(`"${text}" is not the name of a value.`, fix);
  }
  const path = text.split(".");
  if (variable) return { from: "vars", path };
  if (path[0] === "result") return { from: "result", path: path.slice(1) };
  // `args.` reaches an argument that is itself called "result".
  return { from: "args", path: path[0] === "args" && path[1] === "result" ? path.slice(1) : path };
}

function oneOf<T extends string>(known: readonly T[], what: string, name: string): T {
  const found = known.find((one) => one === name);
  if (found) return found;
  const fix = `Did you mean "${closest(name, known) ?? known.join('", "')}"?`;
  throw new SyntaxProblem(`There is no ${what} "${name}".`, fix);
}

/** What follows a hole's bars: filters, and `in:ARGUMENT`. */
function parseFilters(texts: readonly string[]): Pick<Hole, "filters" | "renderer" | "folder"> {
  const parsed: Filter[] = [];
  let renderer: Renderer | undefined;
  let folder: Hole | undefined;
  for (const text of texts) {
    const [, name = "", option] = /^(.*?)(?:\s*:\s*(.*))?$/s.exec(text) ?? [];
    if (name === "in") {
      const field = parseField(option ?? "");
      if (field.from !== "args" || folder)
        throw new SyntaxProblem('"in" takes one argument.', "Write it like {files|in:repo_path}.");
      folder = { ...parseHole(`{${option ?? ""}?}`), spans: true };
      continue;
    }
    parsed.push(oneOf(filters, "filter", name === "links" ? name : text));
    if (option !== undefined) renderer = oneOf(renderers, "renderer", option);
  }
  return { filters: parsed, renderer, folder };
}

function parseHole(text: string): Hole {
  const variable = text.startsWith("$");
  const pieces = text.slice(variable ? 2 : 1, -1).split("|");
  const optional = pieces.some((piece) => /(?<!\?)\?\s*$/.test(piece));
  const [body = "", ...names] = pieces.map((piece) => piece.replace(/(?<!\?)\?\s*$/, "").trim());
  const choices = body.split("??").map((choice) => choice.trim());
  const spans = choices.some((choice) => choice.endsWith("..."));
  const plain = choices.map((choice) => choice.replace(/\.\.\.$/, ""));
  const last = plain.length > 1 ? plain.at(-1) : undefined;
  const fallback = last === "*" ? STAR : /^(["'])(.+)\1$/.exec(last ?? "")?.[2];
  if (variable && (optional || plain.length > 1 || names.length > 0)) {
    throw new SyntaxProblem(`${text} must name one value.`, "Write it like ${customer.id}.");
  }
  const isOthers = body === OTHER_ARGUMENTS && names[0] === "values";
  const fields: Field[] = isOthers
    ? [{ from: "args", path: [OTHER_ARGUMENTS] }]
    : plain.slice(0, fallback ? -1 : undefined).map((name) => parseField(name, variable));
  return { text, fields, fallback, optional, spans, ...parseFilters(names) };
}

function parseLiteral(text: string, kind: string): string {
  if (/[{}]/.test(text)) throw new SyntaxProblem("A brace has no partner.", "Close each { with }.");
  if (/\p{Cc}/u.test(text)) {
    const fix = "In double quotes a backslash starts an escape: use single quotes or /.";
    throw new SyntaxProblem("It holds a control character.", fix);
  }
  const bound = /(?:^|\/)\$(origin|named|readers|known|linked)\b/.exec(text);
  if (bound) {
    throw new SyntaxProblem(
      `$${bound[1] ?? ""} must be the whole scope.`,
      `Write "${kind}:$named".`,
    );
  }
  return text.replaceAll("*", STAR);
}

function parseBound(text: string, kind: string, name: string): Omit<Template, "written"> {
  const bound = bounds.find((known) => known === name);
  if (bound === undefined) {
    const likely = closest(name, bounds);
    const fix = likely
      ? `Did you mean "$${likely}"?`
      : `For a value of yours, write "\${${name}}".`;
    throw new SyntaxProblem(`There is no bound scope "$${name}".`, fix);
  }
  if (bound === "linked" && kind !== "url")
    throw new SyntaxProblem("$linked is for URLs alone.", 'Write "url:$linked".');
  if (kind === "*" && bound !== "origin") {
    throw new SyntaxProblem(`$${bound} needs a kind.`, `Write it like "email:$${bound}".`);
  }
  return { text, kind, parts: [STAR], holes: [], bound, usesResult: false, isPattern: true };
}

function splitKind(text: string): [kind: string, scope: string] {
  const [, name, scope] = /^([a-z][\w-]*):(.*)$/is.exec(text) ?? [];
  if (name === undefined || scope === undefined) {
    const guess = text.includes("@") ? "email" : /^[/~*.]/.test(text) ? "file" : "kind";
    throw new SyntaxProblem(`"${text}" has no kind.`, `Write it like "${guess}:${text}".`);
  }
  const kind = name.toLowerCase();
  if (kind === "http" || kind === "https" || (kind.length === 1 && /^[\\/]/.test(scope))) {
    const fix = `Write "${kind.length === 1 ? "file" : "url"}:${text}".`;
    throw new SyntaxProblem(`"${text}" has no kind.`, fix);
  }
  if (isScopeless(kind)) throw new SyntaxProblem(`"${kind}" takes no scope.`, `Write "${kind}".`);
  if (scope.trim() === "")
    throw new SyntaxProblem("The scope is empty.", `Write "${kind}:*" for all.`);
  return [kind, scope.trim()];
}

function checkHoles(holes: readonly Hole[]): void {
  const filled = holes.filter((hole) => hole.fields[0]?.from !== "vars");
  for (const hole of holes) {
    if (hole.optional && filled.length > 1) {
      const fix = "Fall back to a wildcard, as in {name ?? *}.";
      throw new SyntaxProblem(`${hole.text} may be optional only as the one hole.`, fix);
    }
    if (hole.spans && hole !== holes.at(-1)) {
      throw new SyntaxProblem(`${hole.text} is not the last hole.`, "Remove its three dots.");
    }
  }
}

function placeOf(kind: string, parts: Template["parts"], at: number): Hole["place"] {
  const before = parts[at - 1];
  if (kind === "file")
    return typeof before === "string" && /[\\/]$/.test(before) ? "subpath" : undefined;
  if (kind !== "url" || at === 0) return undefined;
  if (parts.slice(0, at).some((part) => typeof part === "string" && part.includes("?")))
    return "query";
  return at === parts.length - 1 ? "tail" : "inner";
}

/** Parses `kind:scope`, with holes. Throws a {@link SyntaxProblem}. */
export function parseTemplate(given: string): Template {
  const written = given.trim();
  if (written.length > limits.patternLength) {
    throw new SyntaxProblem(`It is longer than ${limits.patternLength} characters.`, "Shorten it.");
  }
  return { written, ...parseUnquoted(written.replace(QUOTED, "$2")) };
}

function parseUnquoted(text: string): Omit<Template, "written"> {
  if (isScopeless(text.toLowerCase())) {
    return {
      text,
      kind: text.toLowerCase(),
      parts: [],
      holes: [],
      usesResult: false,
      isPattern: true,
    };
  }
  const [kind, scope] = /^\$\w+$/.test(text) ? ["*", text] : splitKind(text);
  if (/^\$\w+$/.test(scope)) return parseBound(text, kind, scope.slice(1));

  const pieces = scope.split(/(\$?\{[^{}]*\})/);
  const parsed = pieces.map((piece, at) => (at % 2 ? parseHole(piece) : parseLiteral(piece, kind)));
  const outline = parsed.map((part) => (typeof part === "string" ? part : "x")).join("");
  if (outline.split(/[\\/]/).some((part) => part.includes(GLOBSTAR) && part !== GLOBSTAR)) {
    throw new SyntaxProblem("** must be a whole segment.", 'Write it like "a/**/*.txt".');
  }
  const allHoles = parsed.filter((part) => typeof part !== "string");
  checkHoles(allHoles);
  if (allHoles.some((hole) => hole.folder && (kind !== "file" || hole !== parsed[1] || parsed[0])))
    throw new SyntaxProblem('"in" is for the start of a file.', 'Write "file:{files|in:folder}".');
  const filled = allHoles.filter((hole) => hole.fields[0]?.from !== "vars");
  const parts = parsed
    .filter((part) => part !== "")
    .map((part, at, all) => {
      if (typeof part === "string") return part;
      // A variable may span segments only where it stands for a whole name or its root.
      const rooted = at === 0 && (all.length === 1 || kind === "file" || kind === "url");
      const spans = filled.includes(part) ? filled.length === 1 : rooted;
      return { ...part, spans: part.spans || spans, place: placeOf(kind, all, at) };
    });
  const holes = parts.filter((part) => typeof part !== "string");
  const usesResult = holes.some((hole) => hole.fields.some((field) => field.from === "result"));
  // "url:https://{host}" leaves the path open, as "url:https://example.com" does.
  const openPath =
    kind === "url" && typeof parts[0] === "string" && !/[/?]/.test(outline.replace("://", ""));
  return { text, kind, parts, holes, usesResult, isPattern: filled.length === 0 || openPath };
}
