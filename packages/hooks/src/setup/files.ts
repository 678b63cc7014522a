import { isUtf8 } from "node:buffer";
import {
  chmodSync,
  existsSync,
  mkdirSync,
  readFileSync,
  realpathSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { dirname } from "node:path";
import { ChainCapsError } from "@chaincaps/core";
import { parseSyntax } from "@chaincaps/mcp/client-config";
import { splitBom } from "./edits/edit.ts";

/** A file's text, from which its bytes can be had again exactly. */
export function readText(path: string): string | undefined {
  const found = statSync(path, { throwIfNoEntry: false });
  if (!found) return undefined;
  if (!found.isFile()) throw new ChainCapsError("invalid-input", `${path} is not a file.`);
  const bytes = readFileSync(path);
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

/** A host that reads at this moment sees the old file or the new one, and a link stays a link. */
export function writeText(path: string, text: string, mode = 0o644): void {
  mkdirSync(dirname(path), { recursive: true });
  if (!existsSync(path)) return writeFileSync(path, text, { mode });
  const target = realpathSync(path);
  const draft = `${target}.${process.pid}.tmp`;
  try {
    writeFileSync(draft, text, { mode: 0o600, flag: "wx" });
    chmodSync(draft, statSync(target).mode);
    renameSync(draft, target);
  } finally {
    rmSync(draft, { force: true });
  }
}
