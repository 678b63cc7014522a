import { argumentsOf, type Field, type Hole, STAR, type Template } from "@chaincaps/core/engine";
import type { ReplayStep } from "../replay/cases.ts";
import type { Tool } from "./model.ts";

const keyOf = ({ from, path }: Field) => [from, ...path].join(".");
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

/** A call that is being made up, one template at a time. */
export class DraftCall {
  readonly tool: Tool;
  readonly #values: Map<string, unknown>;

  constructor(tool: Tool, from?: DraftCall) {
    this.tool = tool;
    this.#values = new Map(from ? from.#values : []);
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
    for (const [at, { fields, filters }] of holes.entries()) {
      const [field, text] = [fields[0], values?.[at]];
      if (field === undefined || text === undefined) continue;
      const key = keyOf(field);
      if (this.#values.has(key)) fits &&= this.#values.get(key) === text;
      else this.#values.set(key, filters.includes("keys") ? { [text]: true } : text);
    }
    return fits;
  }

  copyTo(other: DraftCall): void {
    for (const [key, value] of this.#values) other.#values.set(key, value);
  }

  /** Puts text into an argument that no template reads. */
  carry(text: string): void {
    const used = [...this.tool.manifest.reads, ...this.tool.writes].flatMap(({ holes }) =>
      holes.flatMap(({ fields }) => fields.map((field) => field.path[0])),
    );
    const names = [...argumentsOf(this.tool).map(({ path }) => path), "content", "payload"];
    const name = names.find((one) => !used.includes(one) && !one.includes("."));
    this.#values.set(`args.${name ?? "sealed"}`, text);
  }

  #build(from: "args" | "result"): unknown {
    const lists = new Set(argumentsOf(this.tool).map((one) => one.isList && `args.${one.path}`));
    const nest = (prefix: string): unknown => {
      const names = [...this.#values.keys()]
        .filter((key) => key.startsWith(`${prefix}.`))
        .map((key) => key.slice(prefix.length + 1).split(".", 1)[0] ?? "");
      const value =
        this.#values.get(prefix) ??
        Object.fromEntries(names.map((name) => [name, nest(`${prefix}.${name}`)]));
      return lists.has(prefix) ? [value] : value;
    };
    return [...this.#values.keys()].some((key) => key.startsWith(from)) ? nest(from) : undefined;
  }

  get step(): ReplayStep {
    const { name: tool, server } = this.tool;
    const result = this.#build("result");
    return {
      tool,
      ...(server !== undefined && { server }),
      args: this.#build("args") ?? {},
      ...(result !== undefined && { result }),
    };
  }
}
