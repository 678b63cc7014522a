import * as yaml from "yaml";
import type { Diagnostic, Position } from "./diagnostic.ts";

export type KeyPath = readonly (string | number)[];

/** One policy file or object, not yet checked. */
export interface PolicyDocument {
  readonly file: string;
  readonly data: unknown;
  /** Where the value at `path` is written; with `key`, where its key is. */
  locate(path: KeyPath, key?: boolean): Position;
}

export function objectDocument(data: unknown, file: string): PolicyDocument {
  return { file, data, locate: () => ({ file }) };
}

const QUOTE = 'Put patterns in double quotes, as in "file:{path}" or "*".';

function syntaxFix({ code, pos }: yaml.YAMLError, text: string): string {
  const line = text.slice(text.lastIndexOf("\n", pos[0]) + 1).split("\n", 1)[0] ?? "";
  if (line.startsWith("```")) return "Remove the Markdown fence around the policy.";
  if (/[^\S \t]/.test(line)) return "Replace the non-breaking space on this line with a plain one.";
  if (code === "TAB_AS_INDENT") return "Indent with spaces.";
  if (code === "BAD_DQ_ESCAPE") return "Write Windows paths with / or in single quotes.";
  if (code === "MULTIPLE_DOCS") return 'Keep one policy in a file, and join files with "extends".';
  return `Check the indentation and brackets here. ${QUOTE}`;
}

function keyText(pair: yaml.Pair): string {
  return String(yaml.isScalar(pair.key) ? pair.key.value : pair.key);
}

/** Parses YAML or JSON. Returns nothing if the text is too broken to check further. */
export function textDocument(
  text: string,
  file: string,
  diagnostics: Diagnostic[],
): PolicyDocument | undefined {
  const lineCounter = new yaml.LineCounter();
  // The parser's own check for repeated keys takes quadratic time.
  const options = { lineCounter, uniqueKeys: false, merge: true, prettyErrors: false };
  const plain = text.replace(/^\ufeff/, "").replace(/\r\n?/g, "\n");
  const document = yaml.parseDocument(plain, options);
  const at = (offset = 0): Position => {
    const { line, col } = lineCounter.linePos(offset);
    return { file, line: Math.max(line, 1), column: Math.max(col, 1) };
  };
  const report = (offset: number | undefined, message: string, fix: string) =>
    diagnostics.push({ ...at(offset), path: "", message, fix });
  const startOf = (node: unknown) => (yaml.isNode(node) ? node.range?.[0] : undefined);

  const problems = [...document.errors, ...document.warnings];
  for (const error of problems) report(error.pos[0], `${error.message}.`, syntaxFix(error, plain));
  if (problems.length > 0) return undefined;

  const pairsOf = new Map<unknown, Map<string, yaml.Pair>>();
  let unresolved = 0;
  yaml.visit(document, {
    Map(_, node) {
      const pairs = new Map<string, yaml.Pair>();
      for (const pair of node.items) {
        const key = keyText(pair);
        if (pairs.has(key))
          report(startOf(pair.key), `"${key}" is given twice.`, "Keep one of them.");
        pairs.set(key, pair);
      }
      pairsOf.set(node, pairs);
    },
    Alias(_, node) {
      if (node.resolve(document) !== undefined) return;
      unresolved++;
      report(startOf(node), "YAML reads a bare * as an alias.", QUOTE);
    },
  });
  if (unresolved > 0) return undefined;

  function locate(path: KeyPath, key = false): Position {
    let node: unknown = document.contents;
    let offset = startOf(node);
    for (const [depth, step] of path.entries()) {
      const pair = pairsOf.get(node)?.get(String(step));
      node = yaml.isSeq(node) ? node.items[Number(step)] : pair?.value;
      const empty = yaml.isScalar(node) && node.value === null;
      const useKey = empty || (key && depth === path.length - 1);
      offset = startOf(useKey && pair ? pair.key : node) ?? offset;
    }
    return at(offset);
  }

  try {
    return { file, data: document.toJS({ maxAliasCount: 10_000 }), locate };
  } catch {
    report(0, "Its aliases cannot be expanded.", "Name shared lists under budgets instead.");
    return undefined;
  }
}
