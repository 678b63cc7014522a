// Manifests that stand beside their tools, with holes that the compiler checks.
import { ChainCapsError } from "../errors.ts";
import type { ClauseKey, ManifestInput } from "../policy/input.ts";

type OutputOf<Schema> = Schema extends { readonly _type: infer Output }
  ? Output
  : Schema extends { readonly "~standard": { readonly types?: { readonly output: infer Output } } }
    ? Output
    : never;

type SchemaOf<Tool> = Tool[keyof Tool & ("inputSchema" | "schema")];

/** Unknown for a schema that carries no type, such as plain JSON Schema. */
type ArgsOf<Tool> = [OutputOf<SchemaOf<Tool>>] extends [never] ? unknown : OutputOf<SchemaOf<Tool>>;

type Holes<Text> = Text extends `${infer Before}{${infer Hole}}${infer Rest}`
  ? (Before extends `${string}$` ? never : Hole) | Holes<Rest>
  : never;

type Fields<Hole> = Hole extends `${infer Body}|${infer Filters}`
  ? Fields<Body> | (Filters extends `${string}in:${infer Folder}` ? Fields<Folder> : never)
  : Hole extends `${infer First}??${infer Second}`
    ? Fields<First> | Fields<Second>
    : Hole extends ` ${infer Rest}`
      ? Fields<Rest>
      : Hole extends `${infer Rest} `
        ? Fields<Rest>
        : Hole extends `${infer Rest}?`
          ? Fields<Rest>
          : Hole extends `${infer Rest}...`
            ? Fields<Rest>
            : Exclude<Hole, "*" | `${'"' | "'" | "result." | "args.result"}${string}` | "result">;

/** Lists are looked through, as templates do. */
type Has<Value, Path> = unknown extends Value
  ? true
  : Value extends readonly (infer Item)[]
    ? Has<Item, Path>
    : Path extends `${infer Name extends string & keyof Value}.${infer Rest}`
      ? Has<Value[Name], Rest>
      : Path extends keyof Value
        ? true
        : never;

type Missing<Args, Path> = Path extends string
  ? [Has<Args, Path>] extends [never]
    ? Path
    : never
  : never;

type MissingIn<Args, Manifest> = Missing<
  Args,
  Fields<Paths<Flat<Manifest[keyof Manifest & ClauseKey]>>>
>;

type Paths<Template> = Template extends { scope: infer Scope; when: infer When }
  ? Holes<Flat<Scope>> | keyof When
  : Holes<Template>;

type Flat<Templates> = Templates extends readonly (infer One)[] ? One : Templates;

/** Makes the compiler name the holes that are no argument of the tool. */
type Checked<Args, Manifest> = [MissingIn<Args, Manifest>] extends [never]
  ? unknown
  : { readonly "the tool has no such argument": MissingIn<Args, Manifest> };

const key = Symbol.for("chaincaps.manifest");

/**
 * Says what a tool touches, where it is defined, and returns the tool. A hole that is no argument in
 * its schema does not compile. Give {@link manifestsOf} the tools to the policy.
 *
 * @example
 * const sendEmail = withManifest(tool({ inputSchema, execute }), { writes: ["email:{to}"] });
 */
export function withManifest<Tool extends object, const Manifest extends ManifestInput>(
  tool: Tool,
  manifest: Manifest & Checked<ArgsOf<Tool>, Manifest>,
): Tool {
  return Object.assign(tool, { [key]: manifest });
}

/**
 * The manifests of those tools that have one, for a policy's `tools`. Tools in a list go by their names.
 *
 * @example
 * createGuard({ policy: { version: 1, extends: "./chaincaps.yaml", tools: manifestsOf(tools) } });
 */
export function manifestsOf(
  tools: Readonly<Record<string, object>> | readonly object[],
): Record<string, ManifestInput> {
  const manifests = new Map<string, ManifestInput>();
  for (const [index, tool] of Object.entries(tools)) {
    const {
      [key]: manifest,
      name,
      id,
    } = tool as Partial<{ [key]: ManifestInput; name: string; id: string }>;
    if (manifest === undefined) continue;
    const own = Array.isArray(tools) ? (name ?? id) : index;
    if (own === undefined || manifests.has(own))
      throw new ChainCapsError("invalid-input", "Each tool in a list needs a name of its own.");
    manifests.set(own, manifest);
  }
  return Object.fromEntries(manifests);
}
