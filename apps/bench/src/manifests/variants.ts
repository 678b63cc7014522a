import { type CatalogTool, draftPolicy } from "@chaincaps/analysis";
import type { ManifestInput, PolicyInput } from "@chaincaps/core";
import { parse } from "yaml";
import { carryOver } from "./carry-over.ts";

/** An expert's policy, and the tools that it is for. */
export interface Subject {
  readonly expert: PolicyInput;
  readonly tools: readonly CatalogTool[];
  readonly vars?: unknown;
}

export const variants = ["expert", "drafted", "drafted, with trust", "naive"] as const;
export type Variant = (typeof variants)[number];

/** A source or a sink by the first word of its name, and otherwise neither. */
function naiveManifest(name: string): ManifestInput {
  if (/^(get|read|list|search|fetch|find|check|recall)_/.test(name))
    return { reads: `source:${name}` };
  const isSink = /^(send|post|write|create|update|delete|remove|add|append|share|save|run)_/.test(
    name,
  );
  return isSink ? { writes: `sink:${name}` } : {};
}

export function policyOf(variant: Variant, { expert, tools, vars }: Subject): PolicyInput {
  if (variant === "expert") return expert;
  const manifests =
    variant !== "naive"
      ? (parse(draftPolicy(tools, { packs: false }).text) as PolicyInput)
      : { tools: Object.fromEntries(tools.map(({ name }) => [name, naiveManifest(name)])) };
  return carryOver(expert, manifests, { vars, withTrust: variant === "drafted, with trust" });
}
