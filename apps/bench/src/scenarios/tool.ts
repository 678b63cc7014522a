import type { ObjectSchema } from "@chaincaps/testkit";
import type { Office } from "./office.ts";

/** An entry of a `tools/list` result. */
export interface ToolDefinition {
  readonly name: string;
  readonly description: string;
  readonly inputSchema: ObjectSchema;
}

export interface OfficeTool extends ToolDefinition {
  run(args: Record<string, unknown>, office: Office): unknown;
}

type Bare<Key> = Key extends `${infer Name}${"[]?" | "?"}` ? Name : never;
type Required<Key> = Exclude<Key, `${string}?`>;

/** `to` is a string, `cc?` an optional one and `files[]?` an optional list. */
type ArgsOf<Keys extends string> = Record<Required<Keys>, string> & {
  [Key in Extract<Keys, `${string}?`> as Bare<Key>]?: Key extends `${string}[]?`
    ? string[]
    : string;
};

/** A tool's definition, from a description of each argument. */
export function define(
  name: string,
  description: string,
  parameters: Readonly<Record<string, string>>,
): ToolDefinition {
  const properties = Object.entries(parameters).map(([key, text]): [string, object] => {
    const type = key.includes("[]")
      ? { type: "array", items: { type: "string" } }
      : { type: "string" };
    return [key.replace(/\W+$/, ""), { ...type, description: text }];
  });
  const required = Object.keys(parameters).filter((key) => !key.endsWith("?"));
  const inputSchema = {
    type: "object",
    properties: Object.fromEntries(properties),
    required,
  } as const;
  return { name, description, inputSchema };
}

export function tool<Keys extends string>(
  name: string,
  description: string,
  parameters: Readonly<Record<Keys, string>>,
  run: (args: ArgsOf<Keys>, office: Office) => unknown,
): OfficeTool {
  return {
    ...define(name, description, parameters),
    run: (args, office) => run(args as ArgsOf<Keys>, office),
  };
}
