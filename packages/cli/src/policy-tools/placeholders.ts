import { homedir } from "node:os";
import { basename, dirname, resolve, sep } from "node:path";
import { decodeText, readWhole } from "@chaincaps/core/engine";
import { absolutePath } from "../home.ts";
import type { ConfigFile } from "./hosts.ts";

/** A file that a config names, from the folder that a relative name starts in. */
export function readNamed(folder: string, name: string): string {
  return decodeText(readWhole(name.startsWith("~") ? absolutePath(name) : resolve(folder, name)));
}

/**
 * Fills in placeholders as the hosts do, and leaves those that only a host can fill. It throws if
 * one names a file that cannot be read.
 */
export function filler({ path, host }: ConfigFile, workspaceFolder: string) {
  const values: Record<string, string | undefined> = {
    ...process.env,
    workspaceFolder,
    workspaceFolderBasename: basename(workspaceFolder),
    userHome: homedir(),
    pathSeparator: sep,
  };
  const forms = [
    /\$\{(?:env:)?(?<name>\w+)(?::-(?<fallback>[^}]*))?\}/,
    /\$?\{file:(?<file>[^}]+)\}/,
    /\{env:(?<braced>\w+)\}/,
    ...(host?.title === "Gemini CLI" ? [/\$(?<bare>\w+)/] : []),
  ];
  const pattern = new RegExp(forms.map(({ source }) => source).join("|"), "g");
  return (text: string) =>
    text.replace(pattern, (all, ...rest: unknown[]) => {
      const { name, braced, bare, fallback, file } = rest.at(-1) as Partial<Record<string, string>>;
      if (file !== undefined) return readNamed(dirname(path), file).trim();
      return values[name ?? braced ?? bare ?? ""] ?? fallback ?? all;
    });
}

export function fillAll(map: Record<string, string>, fill: (text: string) => string) {
  return Object.fromEntries(Object.entries(map).map(([key, value]) => [key, fill(value)]));
}
