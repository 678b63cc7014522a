import { existsSync } from "node:fs";
import { isAbsolute } from "node:path";
import { listAt, stringAt } from "../wire/packet.ts";
import { type Entry, layoutOf } from "./entries.ts";

/** Our own command line in an entry. */
export interface Wrapping {
  /** The list that holds it. The indexes here count in that list. */
  readonly args: readonly string[];
  /** What starts `chaincaps`: a program and its first arguments. */
  readonly launcher: readonly string[];
  /** The index of the word `proxy`. */
  readonly start: number;
  /** The index of the server's own command, or the list's length for a remote server. */
  readonly command: number;
  /** The proxy's own arguments. */
  readonly flags: readonly string[];
  /** The index of each value given for a flag of the proxy. */
  indexesOf(flag: string): number[];
  valuesOf(flag: string): string[];
}

export function wrappingOf(entry: Entry): Wrapping | undefined {
  const layout = layoutOf(entry);
  const args = listAt(entry.fields, ...layout.args).map(String);
  const start = args.indexOf("proxy");
  const dashes = args.indexOf("--", start);
  const end = dashes < 0 ? args.length : dashes;
  const indexesOf = (flag: string) =>
    args.flatMap((arg, index) =>
      arg === flag && index > start && index < end - 1 ? [index + 1] : [],
    );
  const program = layout.program ? [stringAt(entry.fields, ...layout.program) ?? ""] : [];
  const launcher = [...program, ...args.slice(0, start)];
  // Run from a checkout, the command need not have our name in it.
  const isOurs =
    /chaincaps/i.test(launcher.join(" ")) ||
    (args[start + 1] === "--policy" && args[start + 3] === "--name");
  const hasServer = end < args.length - 1 || (dashes < 0 && indexesOf("--url").length > 0);
  if (start < 0 || !isOurs || !hasServer) return undefined;
  return {
    args,
    launcher,
    start,
    command: Math.min(end + 1, args.length),
    flags: args.slice(start + 1, end),
    indexesOf,
    valuesOf: (flag) => indexesOf(flag).map((index) => args[index] ?? ""),
  };
}

/** The launcher's program or script, if it is gone, as after an upgrade of Node. */
export function missingPartOf({ launcher: [program = "", ...rest] }: Wrapping): string | undefined {
  const script = /(^|[\\/])node(js|\.exe)?$/.test(program) ? rest.slice(-1) : [];
  return [program, ...script].find(
    (path) => isAbsolute(path) && !/[${]/.test(path) && !existsSync(path),
  );
}
