import { readFileSync } from "node:fs";
import { isChainCapsError } from "@chaincaps/core";
import { decodeText } from "@chaincaps/core/engine";
import { UsageError } from "./command.ts";
import { absolutePath } from "./home.ts";

/** A file of keys that a flag, or else a variable, names. `advice` leads up to the command that makes one. */
export function keyFile<Flag extends string>(flag: Flag, variable: string, advice: string) {
  type Values = Readonly<Partial<Record<Flag, string | undefined>>>;
  // No message repeats the path, in case someone has given the key itself in its place.
  const named = `the file that --${flag} or ${variable} names`;

  function pathIn(values: Values): string | undefined {
    if (values[flag] === "") throw new UsageError(`--${flag} needs a file.`);
    const given = values[flag] ?? process.env[variable];
    return given ? absolutePath(given) : undefined;
  }

  function textIn(values: Values): string | undefined {
    const path = pathIn(values);
    try {
      return path && decodeText(readFileSync(path));
    } catch (error) {
      const why = isChainCapsError(error) ? "it is no text" : (error as NodeJS.ErrnoException).code;
      throw new UsageError(
        `cannot read ${named} (${String(why)}). ${advice}: openssl rand -hex 32 > FILE`,
      );
    }
  }

  return { named, pathIn, textIn };
}
