import type { RuleLocation } from "../budget/source.ts";
import { limits } from "../limits.ts";
import { canonicalise } from "../names/canonical.ts";
import { AmbiguousScope, type ScopeContext } from "../names/context.ts";
import { parseTemplate, SyntaxProblem, type Template } from "../template/parse.ts";
import { closest } from "../text/suggest.ts";
import { isList, listOf } from "../text/values.ts";
import type { Diagnostic, Warning } from "./diagnostic.ts";
import type { KeyPath, PolicyDocument } from "./document.ts";
import { lookAlikeIn } from "./look-alikes.ts";

/** What a string is written as, which decides the syntax that it may use. */
export type Role = "grant" | "pattern" | "source" | "read" | "write" | "reader";

/** Only a file's name can start with `./`. */
function plainFix(text: string): string {
  const [, kind = "file"] = /^([^:]+):\.\.?\//.exec(text) ?? [];
  const isTypo = kind !== "file" && closest(kind, ["file"]) !== undefined;
  return isTypo ? 'Did you mean the kind "file"?' : "Write it in its plain form.";
}

function checkRole(template: Template, role: Role): void {
  const { bound, kind, text } = template;
  if (bound && role !== "grant") {
    throw new SyntaxProblem(
      `$${bound} cannot be used here.`,
      'Move it to a budget\'s "allow" or "ask".',
    );
  }
  const hole = template.holes.find((one) => one.fields[0]?.from !== "vars");
  if (hole && (role === "grant" || role === "pattern" || role === "source")) {
    const fix = `Use * for any value, or $${hole.text} for one that the application sets.`;
    throw new SyntaxProblem(`${hole.text} can be used only in a tool's manifest.`, fix);
  }
  if (role === "write" && template.usesResult) {
    const message = "A write is checked before the tool runs, so it cannot use the result.";
    throw new SyntaxProblem(
      message,
      "Name it by an argument, or use * for any destination of that kind.",
    );
  }
  if (kind === "prompt" && (role === "grant" || role === "write")) {
    throw new SyntaxProblem('"prompt" is an origin, not a destination.', 'Did you mean "display"?');
  }
  if (kind === "display" && (role === "source" || role === "read")) {
    throw new SyntaxProblem('"display" is a destination, not an origin.', 'Did you mean "prompt"?');
  }
  if (template.holes.length === 0 && /,\s+[a-z]+:|\s#\s/.test(text)) {
    throw new SyntaxProblem(
      "This looks like several entries in one string.",
      "Write them as a list.",
    );
  }
}

/** A place in a policy, at which patterns are parsed and mistakes are reported. */
export class Site {
  readonly #document: PolicyDocument;
  readonly #path: KeyPath;
  readonly #diagnostics: Diagnostic[];

  constructor(document: PolicyDocument, path: KeyPath, diagnostics: Diagnostic[]) {
    this.#document = document;
    this.#path = path;
    this.#diagnostics = diagnostics;
  }

  at(...steps: KeyPath): Site {
    return new Site(this.#document, [...this.#path, ...steps], this.#diagnostics);
  }

  location(key: string): RuleLocation {
    const { file, line } = this.#document.locate(this.#path, true);
    return line === undefined ? { key } : { key, file, line };
  }

  report(message: string, fix: string, { key = false } = {}): void {
    const position = this.#document.locate(this.#path, key);
    this.#diagnostics.push({ ...position, path: this.#path.join("."), message, fix });
  }

  /** For a text that restricts: if it matches less than was meant, nothing else would tell. */
  warnOfLookAlike(written: string, kind?: string): void {
    const found = written.length <= limits.patternLength && lookAlikeIn(written, kind);
    if (!found) return;
    const warning: Warning = {
      ...this.#document.locate(this.#path, true),
      path: this.#path.join("."),
      rule: this.location(String(this.#path[0] === "assert" ? written : this.#path[1])),
      message: `In "${written}", "${found.sign}" is no wildcard: the rule applies only to a name that is spelled so.`,
      fix: `${found.fix}. If the name really is spelled so, write "${found.literal}".`,
    };
    this.#diagnostics.push(warning);
  }

  /** Each string of a value that is one or a list, with its own place. */
  each(value: string | readonly (string | undefined)[] | undefined): [string, Site][] {
    return listOf(value).flatMap((text, index): [string, Site][] =>
      text === undefined ? [] : [[text, isList(value) ? this.at(index) : this]],
    );
  }

  /** Parses a pattern or template, or reports why it cannot be. */
  template(text: string, role: Role, context: ScopeContext): Template | undefined {
    const key = role === "source" && this.#path.at(-1) === text;
    try {
      const template = parseTemplate(text);
      checkRole(template, role);
      if (template.holes.length === 0) {
        canonicalise(
          template.kind,
          template.parts.filter((part) => typeof part === "string").join(""),
          context,
          true,
        );
      }
      if (role !== "grant" && role !== "reader")
        this.warnOfLookAlike(template.written, template.kind);
      return template;
    } catch (error) {
      if (error instanceof SyntaxProblem) this.report(error.message, error.fix, { key });
      else if (error instanceof AmbiguousScope) {
        this.report(`"${text}" ${error.problem}.`, error.fix ?? plainFix(text), { key });
      } else this.report((error as Error).message, "Shorten the pattern.", { key });
      return undefined;
    }
  }

  templates(
    value: string | readonly string[] | undefined,
    role: Role,
    context: ScopeContext,
  ): Template[] {
    return this.each(value).flatMap(([text, site]) => site.template(text, role, context) ?? []);
  }
}
