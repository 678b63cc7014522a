/** 0 is fine and 1 means findings. Bad usage or input is thrown, and exits with 2. */
export type ExitCode = 0 | 1;

export interface Option {
  readonly type: "string" | "boolean";
  readonly help: string;
  /** The placeholder in the help, such as `FILE`. */
  readonly value?: string;
  readonly short?: string;
  readonly multiple?: true;
  readonly required?: true;
}

export type Options = Readonly<Record<string, Option>>;

type Value<O extends Option> = O["type"] extends "boolean"
  ? boolean
  : O["multiple"] extends true
    ? string[]
    : O["required"] extends true
      ? string
      : string | undefined;

/** Parsed options. A flag that is absent is `false`, and an absent `multiple` is `[]`. */
export type Values<O extends Options> = { readonly [Name in keyof O]: Value<O[Name]> };

export interface Command<O extends Options = Options> {
  /** What follows `chaincaps NAME` in the usage line. */
  readonly usage: string;
  /** Shown under the summary in the command's own help. */
  readonly description?: string;
  readonly options: O;
  /** How many arguments it takes, those after `--` included. None by default. */
  readonly positionals?: { readonly name: string; readonly min: number; readonly max?: number };
  readonly examples: readonly string[];
  /** Returns an {@link ExitCode}. */
  run(values: Values<O>, positionals: string[]): Promise<number> | number;
}

/** Bad usage or input: the message goes to standard error, and the exit code is 2. */
export class UsageError extends Error {
  override readonly name = "UsageError";
}

/** Gives `run` the types of the options. */
export function defineCommand<const O extends Options>(command: Command<O>): Command<O> {
  return command;
}
