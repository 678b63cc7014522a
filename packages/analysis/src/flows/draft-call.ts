import { posix } from "node:path";
import {
  argumentsOf,
  clausesOf,
  fieldsOf,
  type Hole,
  STAR,
  type Template,
} from "@chaincaps/core/engine";
import type { ReplayStep } from "../replay/cases.ts";
import { keyOf, nested, type Values } from "./conditions.ts";
import type { Tool } from "./tool.ts";

const isVariable = (hole: Hole) => hole.fields[0]?.from === "vars";

function literalSource(text: string): string {
  return text
    .replace(/[.*+?^${}()|[\]\\]/g, "\\$&")
    .replaceAll(`/${STAR}${STAR}`, "(?:/.*)?")
    .replaceAll(STAR + STAR, ".*")
    .replaceAll(STAR, "[^/]*");
}

/** The value for each hole that makes a template name this scope. */
function solve({ parts }: Template, scope: string): string[] | undefined {
  const sources = parts.map((part) => {
    if (typeof part === "string") return literalSource(part);
    return isVariable(part) ? ".+?" : part.spans ? "(.+)" : "([^/]+)";
  });
  // The canonical scope may start otherwise than the template: with a scheme, a base or a home.
  const [first = "", ...rest] = sources;
  const loose = `.*?${first.replace(/^(~|\\\.|https?:\/\/)/, "")}${rest.join("")}(?:/.*)?`;
  const match = [sources.join(""), loose]
    .map((source) => new RegExp(`^${source}$`, "i").exec(scope))
    .find(Boolean);
  return match?.slice(1);
}

/** A scope is text, but a condition on the same field may be decided only for a number or a flag. */
function typed({ manifest }: Tool, key: string, text: string): unknown {
  const tested = clausesOf(manifest)
    .flatMap(({ when = [] }) => when)
    .filter(({ field }) => keyOf(field) === key)
    .flatMap((one) => ("literals" in one ? one.literals : one.test === "over" ? one.limit : []));
  const isNumber = tested.some((one) => typeof one === "number") && String(Number(text)) === text;
  return tested.find((one) => String(one) === text) ?? (isNumber ? Number(text) : text);
}

/** A call that is being made up, one template at a time. */
export class DraftCall {
  readonly tool: Tool;
  readonly #values: Map<string, unknown>;
  /** For a path that the tool resolves against a folder: the key of that folder. */
  readonly #folders = new Map<string, string>();

  constructor(tool: Tool, from?: DraftCall) {
    this.tool = tool;
    this.#values = new Map(tool.given);
    from?.copyTo(this);
  }

  /** Whether the template has a hole that nothing fills yet. */
  leavesOpen({ holes }: Template): boolean {
    return holes.some(
      (hole) =>
        !isVariable(hole) &&
        !hole.optional &&
        !hole.fields.some((field) => this.#values.has(keyOf(field))),
    );
  }

  /** Fills a template's open holes to name a scope. False if it cannot be made to name it. */
  aim(template: Template, scope: string): boolean {
    const holes = template.holes.filter((hole) => !isVariable(hole));
    const values = holes.length > 0 ? solve(template, scope) : [];
    let fits = values !== undefined;
    for (const [at, { fields, filters, folder }] of holes.entries()) {
      const [field, text] = [fields[0], values?.[at]];
      if (field === undefined || text === undefined) continue;
      const key = keyOf(field);
      const value = filters.includes("keys") ? { [text]: true } : typed(this.tool, key, text);
      if (this.#values.has(key)) {
        fits &&= String(this.#values.get(key)) === text;
        continue;
      }
      this.#values.set(key, value);
      if (folder?.fields[0]) this.#folders.set(key, keyOf(folder.fields[0]));
    }
    return fits;
  }

  copyTo(other: DraftCall): void {
    for (const [key, value] of this.#values) other.#values.set(key, value);
    for (const [key, folder] of this.#folders) other.#folders.set(key, folder);
  }

  /** Puts text into an argument that no template reads. */
  carry(text: string): void {
    const used = [
      ...[...this.tool.manifest.reads, ...this.tool.writes].flatMap(fieldsOf).map(keyOf),
      ...this.#values.keys(),
    ].map((key) => key.split(".")[1]);
    const names = [...argumentsOf(this.tool).map(({ path }) => path), "content", "payload"];
    const name = names.find((one) => !used.includes(one) && !one.includes("."));
    this.#values.set(`args.${name ?? "sealed"}`, text);
  }

  /** The values as a caller writes them, with a path relative to its folder. */
  #written(): Values {
    const values = new Map(this.#values);
    for (const [key, folderKey] of this.#folders) {
      const [path, given] = [values.get(key), values.get(folderKey)];
      if (typeof path !== "string" || !path.startsWith("/")) continue;
      const folder = typeof given === "string" ? given : posix.dirname(path);
      if (!folder.startsWith("/")) continue;
      values.set(folderKey, folder).set(key, posix.relative(folder, path) || ".");
    }
    return values;
  }

  get step(): ReplayStep {
    const { name: tool, server } = this.tool;
    const lists = argumentsOf(this.tool).flatMap((one) => (one.isList ? `args.${one.path}` : []));
    const values = this.#written();
    const result = nested(values, "result");
    return {
      tool,
      ...(server !== undefined && { server }),
      args: nested(values, "args", new Set(lists)) ?? {},
      ...(result !== undefined && { result }),
    };
  }
}
