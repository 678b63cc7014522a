import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";

export const pinned = join(import.meta.dirname, "pinned");

/** Every pinned release. `pin/pin.mjs` adds one, and none is ever written again. */
export const releases = readdirSync(pinned).map((name) => {
  const path = (file) => join(pinned, name, file);
  const text = (file) => readFileSync(path(file), "utf8");
  return { name, path, text, json: (file) => JSON.parse(text(file)) };
});
