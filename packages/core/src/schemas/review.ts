import type { Call } from "../api/call.ts";
import { ChainCapsError } from "../errors.ts";
import type { ToolTable } from "../policy/tool-table.ts";
import { type Fit, fitOf } from "./fit.ts";
import { toJsonSchema } from "./json-schema.ts";

const keyOf = ({ server, tool }: Omit<Call, "args">) => `${server ?? ""}\0${tool}`;

/** Keys that tie deny a tool anyway, and a schema that cannot be printed is warned of. */
function attempt<T>(step: () => T): T | undefined {
  try {
    return step();
  } catch {
    return undefined;
  }
}

/** Remembers the tools whose manifests do not fit their schemas. */
export class SchemaReview {
  readonly #tools: ToolTable;
  readonly #problems = new Map<string, string>();

  constructor(tools: ToolTable) {
    this.#tools = tools;
  }

  review(known: Omit<Call, "args">, schema: unknown): Fit {
    const match = attempt(() => this.#tools.find(known.tool, known.server, known.alias));
    if (!match || (known.manifest && !match.exact)) return { warnings: [] };
    const fit = fitOf(match.manifest, { inputSchema: attempt(() => toJsonSchema(schema)) });
    if (fit.problem) this.#problems.set(keyOf(known), fit.problem);
    return fit;
  }

  /** Throws if a review found a problem with the call's tool. */
  check(call: Call): void {
    const problem = this.#problems.size > 0 && this.#problems.get(keyOf(call));
    if (problem) throw new ChainCapsError("missing-argument", problem);
  }
}
