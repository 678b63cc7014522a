import { createRequire } from "node:module";
import { loadPolicy, type Policy } from "@chaincaps/core";
import { absolutePath } from "./home.ts";

/** Loads a policy, which may extend `@chaincaps/packs/…` without installing it. */
export function openPolicy(path: string): Policy {
  return loadPolicy(path.startsWith("~") ? absolutePath(path) : path, {
    resolve: (specifier) => createRequire(import.meta.url).resolve(specifier),
  });
}
