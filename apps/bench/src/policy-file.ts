import { readFileSync } from "node:fs";
import type { PolicyInput } from "@chaincaps/core";
import { parse } from "yaml";

function read(url: URL): PolicyInput {
  // Through JSON, so that the entries that share an anchor become separate objects.
  const text = JSON.stringify(parse(readFileSync(url, "utf8"), { merge: true }));
  const policy = JSON.parse(text) as PolicyInput;
  const base = policy.extends;
  return typeof base === "string" ? { ...policy, extends: read(new URL(base, url)) } : policy;
}

/** A policy in the bench's `policies` folder, as data that a benchmark can vary. */
export function readPolicy(name: string): PolicyInput {
  return read(new URL(`../policies/${name}.yaml`, import.meta.url));
}
