import {
  type Clause,
  type CompiledPolicy,
  type Manifest,
  parseTemplate,
} from "@chaincaps/core/engine";
import type { CatalogTool } from "../catalog/catalog.ts";
import type { Values } from "./conditions.ts";

/** A tool that has a manifest. */
export interface Tool extends CatalogTool {
  readonly manifest: Manifest;
  /** Its manifest's, and the write to its server if that is remote. */
  readonly writes: readonly Clause[];
  /** In one of its modes: the values that every call has. */
  readonly given?: Values;
  /** Its manifest in the policy that this one is compared with, if that differs. */
  readonly rival?: Manifest;
}

/** Finds a tool's manifest, and the server under which a policy keeps it. Throws on a tie. */
export function findTool(policy: CompiledPolicy, tool: CatalogTool): Tool | undefined {
  const match = policy.tools.find(tool.name, tool.server);
  if (match === undefined) return undefined;
  const { manifest, server } = match;
  const isRemote = server !== undefined && policy.servers.get(server)?.remote === true;
  const implied = isRemote ? [parseTemplate(`server:${server}`)] : [];
  return { ...tool, manifest, writes: [...manifest.writes, ...implied] };
}

/** The same, but a tie between keys gives no tool, as it denies every call. */
export function usableTool(policy: CompiledPolicy, tool: CatalogTool): Tool | undefined {
  try {
    return findTool(policy, tool);
  } catch {
    return undefined;
  }
}

/** The same text for tools that the guard cannot tell apart. */
export function signatureOf({ manifest, writes, given = new Map(), rival }: Tool): string {
  const own = { ...manifest, location: undefined, writes };
  return textOf([own, [...given], rival && { ...rival, location: undefined }]);
}

/** Part of a manifest as text, with each template as it was written. */
export function textOf(part: unknown): string {
  return JSON.stringify(part, (_key, value: unknown) => {
    if (typeof value !== "object" || !value || !("holes" in value)) return value;
    const { text, when, isShown, isPartial } = value as Clause;
    return when || isShown || isPartial ? [text, when, isShown, isPartial] : text;
  });
}
