import { createRequire } from "node:module";
import { loadPolicy, type Policy } from "@chaincaps/core";
import { absolutePath } from "./home.ts";

/** Finds a package's file from the policy's folder, or else among the command's own packages. */
export function resolverFor(policyPath: string): (specifier: string) => string {
  return (specifier) => {
    try {
      return createRequire(absolutePath(policyPath)).resolve(specifier);
    } catch {
      return createRequire(import.meta.url).resolve(specifier);
    }
  };
}

/** Loads a policy, which may extend `@chaincaps/packs/…` without installing it. */
export function openPolicy(path: string): Policy {
  const file = path.startsWith("~") ? absolutePath(path) : path;
  return loadPolicy(file, { resolve: resolverFor(path) });
}
