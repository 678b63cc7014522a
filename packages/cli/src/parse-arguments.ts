import { parseArgs } from "node:util";
import { type Command, type Options, UsageError, type Values } from "./command.ts";

type Parsed = "help" | { values: Values<Options>; positionals: string[] };

/** Parses strictly: an option that is unknown, empty or given twice is an error. */
export function parseArguments(command: Command, args: string[]): Parsed {
  const options: Options = {
    ...command.options,
    help: { type: "boolean", short: "h", help: "" },
  };
  const { tokens, positionals } = parseArgs({ args, options, strict: false, tokens: true });
  const given = tokens.filter((token) => token.kind === "option");
  if (given.some(({ name }) => name === "help")) return "help";

  const values: Record<string, string | boolean | string[] | undefined> = {};
  for (const [name, option] of Object.entries(command.options)) {
    values[name] = option.type === "boolean" ? false : option.multiple ? [] : undefined;
  }
  for (const { name, rawName, value, inlineValue } of given) {
    const option = Object.hasOwn(options, name) ? options[name] : undefined;
    const earlier = values[name];
    if (!option) throw new UsageError(`unknown option ${rawName}.`);
    if (option.type === "boolean") {
      if (value !== undefined) throw new UsageError(`${rawName} takes no value.`);
      values[name] = true;
    } else if (!value || (!inlineValue && value.startsWith("--"))) {
      throw new UsageError(`${rawName} needs a value: ${rawName} ${option.value ?? "VALUE"}.`);
    } else if (Array.isArray(earlier)) earlier.push(value);
    else if (earlier === undefined) values[name] = value;
    else throw new UsageError(`${rawName} is given twice.`);
  }
  for (const [name, option] of Object.entries(command.options)) {
    if (option.required && !given.some((token) => token.name === name)) {
      throw new UsageError(`--${name} ${option.value ?? "VALUE"} is required.`);
    }
  }

  const { name, min, max = Infinity } = command.positionals ?? { name: "", min: 0, max: 0 };
  if (positionals.length < min) throw new UsageError(`${name} is required.`);
  const extra = positionals[max];
  if (extra !== undefined) throw new UsageError(`unexpected argument ${JSON.stringify(extra)}.`);
  return { values: values as Values<Options>, positionals };
}
