import { createRequire } from "node:module";
import { loadPolicy, type Policy, type PolicyOptions } from "@chaincaps/core";
import { absolutePath } from "./home.ts";
import { warn } from "./output.ts";

/** Lets a policy extend `@chaincaps/packs/…` without installing it. */
export const withOwnPacks = {
  resolve: (specifier) => createRequire(import.meta.url).resolve(specifier),
} satisfies PolicyOptions;

export function openPolicy(path: string, options: PolicyOptions = {}): Policy {
  return loadPolicy(path.startsWith("~") ? absolutePath(path) : path, {
    ...withOwnPacks,
    onWarning: warn,
    ...options,
  });
}
