import { realpathSync } from "node:fs";

/** What starts this installation, by full paths, as a host may have no useful PATH. */
export function ownLauncher(): [node: string, ...rest: string[]] {
  const conditions = process.execArgv.filter((flag) => flag.startsWith("--conditions="));
  return [process.execPath, ...conditions, realpathSync(process.argv[1] ?? "")];
}
