import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, resolve } from "node:path";

export type Files = Readonly<Record<string, string | object>>;

/** Writes each file under `folder`: an object as JSON, and a script as executable. */
export function writeFiles(folder: string, files: Files): void {
  for (const [name, content] of Object.entries(files)) {
    const path = resolve(folder, name);
    const text = typeof content === "string" ? content : `${JSON.stringify(content, null, 2)}\n`;
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, text, { mode: text.startsWith("#!") ? 0o755 : 0o644 });
  }
}
