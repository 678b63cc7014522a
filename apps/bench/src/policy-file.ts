import { readFileSync } from "node:fs";
import type { PolicyInput } from "@chaincaps/core";
import { parse } from "yaml";

/** A policy in the bench's `policies` folder, as data that a benchmark can vary. */
export function readPolicy(name: string): PolicyInput {
  const text = readFileSync(new URL(`../policies/${name}.yaml`, import.meta.url), "utf8");
  // Through JSON, so that the entries that share an anchor become separate objects.
  return JSON.parse(JSON.stringify(parse(text, { merge: true }))) as PolicyInput;
}
