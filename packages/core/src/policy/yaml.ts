// YAML within limits. The library recurses on nesting, and searches the whole text for each alias.
import * as yaml from "yaml";
import { limits } from "../limits.ts";

export { LineCounter } from "yaml";

/** Why a text cannot be read any further. */
export class Unreadable extends Error {
  readonly offset: number | undefined;
  readonly fix: string;

  constructor(offset: number | undefined, message: string, fix: string) {
    super(message);
    this.offset = offset;
    this.fix = fix;
  }
}

const startOf = (node: unknown) => (yaml.isNode(node) ? node.range?.[0] : undefined);

const tooDeep = (offset: number | undefined) =>
  new Unreadable(
    offset,
    `It nests more than ${limits.policyDepth} levels deep.`,
    "Check the brackets and indentation. A policy needs only a few levels.",
  );

function* tokensOf(text: string, lines: yaml.LineCounter) {
  const parser = new yaml.Parser(lines.addNewLine);
  lines.addNewLine(0);
  for (const lexeme of new yaml.Lexer().lex(text)) {
    yield* parser.next(lexeme);
    if (parser.stack.length > limits.policyDepth) throw tooDeep(parser.offset);
  }
  yield* parser.end();
}

/** The first document of a text, and the second if there is one. */
function parseYaml(text: string, lines: yaml.LineCounter) {
  // The library's own check for repeated keys takes quadratic time.
  const composer = new yaml.Composer({ uniqueKeys: false, merge: true });
  const [first = new yaml.Document(), second] = composer.compose(tokensOf(text, lines), true);
  return { first, second };
}

/** What a node would come to with its aliases written out. */
interface Extent {
  readonly size: number;
  readonly depth: number;
}

/** Puts each anchor's node in place of its aliases. Each node is visited once, as it is written. */
function expandAliases(document: yaml.Document, onNode: (node: unknown) => void): void {
  const anchors = new Map<string, yaml.Node>();
  const extents = new Map<unknown, Extent>();
  const endless = (node: unknown) =>
    new Unreadable(
      startOf(node),
      "Its aliases cannot be expanded.",
      "Name shared lists under budgets instead.",
    );

  function expand(node: unknown): unknown {
    const target = yaml.isAlias(node) ? anchors.get(node.source) : undefined;
    // An alias inside its own anchor finds it unfinished.
    if (yaml.isCollection(target) && !extents.has(target)) throw endless(node);
    if (target) return target;
    if (yaml.isNode(node) && node.anchor) anchors.set(node.anchor, node);
    if (yaml.isCollection(node)) expandItems(node);
    onNode(node);
    return node;
  }

  function expandItems(node: yaml.YAMLMap | yaml.YAMLSeq): void {
    let [size, depth] = [1, 1];
    const counted = (inner: unknown) => {
      const expanded = expand(inner);
      const extent = extents.get(expanded) ?? { size: 1, depth: 0 };
      size += extent.size;
      depth = Math.max(depth, extent.depth + 1);
      return expanded;
    };
    for (const [index, item] of node.items.entries()) {
      if (yaml.isPair(item)) [item.key, item.value] = [counted(item.key), counted(item.value)];
      else node.items[index] = counted(item);
    }
    // No file within the limit could hold more values than this.
    if (size > limits.policyBytes) throw endless(node);
    if (depth > limits.policyDepth) throw tooDeep(startOf(node));
    extents.set(node, { size, depth });
  }

  expand(document.contents);
}

const QUOTE = 'Put patterns in double quotes, as in "file:{path}" or "*".';

function syntaxFix({ code, pos }: yaml.YAMLError, text: string): string {
  const line = text.slice(text.lastIndexOf("\n", pos[0]) + 1).split("\n", 1)[0] ?? "";
  if (line.startsWith("```")) return "Remove the Markdown fence around the policy.";
  if (/[^\S \t]/.test(line)) return "Replace the non-breaking space on this line with a plain one.";
  if (code === "TAB_AS_INDENT") return "Indent with spaces.";
  if (code === "BAD_DQ_ESCAPE") return "Write Windows paths with / or in single quotes.";
  return `Check the indentation and brackets here. ${QUOTE}`;
}

export type Report = (offset: number | undefined, message: string, fix: string) => void;

/** The data of a text, and where each part of it is written. Throws {@link Unreadable}. */
export function readYaml(text: string, lines: yaml.LineCounter, report: Report) {
  const { first: document, second } = parseYaml(text, lines);
  const problems = [...document.errors, ...document.warnings];
  for (const error of problems) report(error.pos[0], `${error.message}.`, syntaxFix(error, text));
  if (second) {
    const fix = 'Keep one policy in a file, and join files with "extends".';
    report(second.range[0], "The file holds multiple documents.", fix);
  }
  if (problems.length > 0 || second) return undefined;

  const pairsOf = new Map<unknown, Map<string, yaml.Pair>>();
  const unresolved: yaml.Alias[] = [];
  expandAliases(document, (node) => {
    if (yaml.isAlias(node)) unresolved.push(node);
    if (!yaml.isMap(node)) return;
    const pairs = new Map<string, yaml.Pair>();
    for (const pair of node.items) {
      if (yaml.isCollection(pair.key))
        throw new Unreadable(startOf(pair.key), "A key must be text, not a list or a map.", QUOTE);
      const key = String(yaml.isScalar(pair.key) ? pair.key.value : pair.key);
      if (pairs.has(key))
        report(startOf(pair.key), `"${key}" is given twice.`, "Keep one of them.");
      pairs.set(key, pair);
    }
    pairsOf.set(node, pairs);
  });
  for (const node of unresolved) report(startOf(node), "YAML reads a bare * as an alias.", QUOTE);
  if (unresolved.length > 0) return undefined;

  function offsetOf(path: readonly (string | number)[], key = false): number | undefined {
    let node: unknown = document.contents;
    let offset = startOf(node);
    for (const [depth, step] of path.entries()) {
      const pair = pairsOf.get(node)?.get(String(step));
      node = yaml.isSeq(node) ? node.items[Number(step)] : pair?.value;
      const empty = yaml.isScalar(node) && node.value === null;
      const useKey = empty || (key && depth === path.length - 1);
      offset = startOf(useKey && pair ? pair.key : node) ?? offset;
    }
    return offset;
  }

  try {
    return { data: document.toJS() as unknown, offsetOf };
  } catch {
    throw new Unreadable(0, "Its aliases cannot be expanded.", "Merge only maps with <<.");
  }
}
