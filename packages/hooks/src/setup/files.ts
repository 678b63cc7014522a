import { isUtf8 } from "node:buffer";
import { existsSync, mkdirSync, statSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { ChainCapsError } from "@chaincaps/core";
import { readWhole } from "@chaincaps/core/engine";
import { parseSyntax, replaceFile } from "@chaincaps/mcp/client-config";
import { splitBom } from "./edits/edit.ts";

/** A file's text, from which its bytes can be had again exactly. */
export function readText(path: string): string | undefined {
  const found = statSync(path, { throwIfNoEntry: false });
  if (!found) return undefined;
  if (!found.isFile()) throw new ChainCapsError("invalid-input", `${path} is not a file.`);
  const bytes = readWhole(path);
  if (isUtf8(bytes) && !bytes.includes(0)) return bytes.toString();
  throw new ChainCapsError("invalid-input", `${path} is not in UTF-8. Save it as UTF-8.`);
}

/** Settings that we only look into. Those that cannot be read count as none, as for the host. */
export function peek(path: string): unknown {
  try {
    const [, text] = splitBom(readText(path) ?? "");
    return path.endsWith(".toml") ? parseSyntax(text, "toml", path).value : JSON.parse(text);
  } catch {
    return undefined;
  }
}

export function writeText(path: string, text: string, mode = 0o644): void {
  mkdirSync(dirname(path), { recursive: true });
  if (existsSync(path)) replaceFile(path, text);
  else writeFileSync(path, text, { mode });
}
