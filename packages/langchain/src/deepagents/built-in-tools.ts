// Gives the pack's manifests what they need to judge a call of a built-in tool.
import type { AdmitOptions, Call } from "@chaincaps/core";
import { refuseHandles, type ToolInfo } from "@chaincaps/core/kit";
import { describers } from "../guarded-tool.ts";
import { type Factory, type Place, placesOf, type Runtime } from "./places.ts";

/** Their keys are `deepagents/NAME`, since other servers have tools of the same names. */
const server = "deepagents";

/** The argument that holds each tool's path, and whether the tool reaches all that is beneath it. */
export const fileTools = new Map([
  ["ls", { argument: "path", beneath: true }],
  ["glob", { argument: "path", beneath: true }],
  ["grep", { argument: "path", beneath: true }],
  ["read_file", { argument: "file_path", beneath: false }],
  ["write_file", { argument: "file_path", beneath: false }],
  ["edit_file", { argument: "file_path", beneath: false }],
  ["delete", { argument: "file_path", beneath: true }],
]);

const otherTools = new Set(["task", "execute", "write_todos"]);
const isBuiltIn = (name: string) => fileTools.has(name) || otherTools.has(name);

export function infoOf(name: string): ToolInfo {
  return isBuiltIn(name) ? { name, known: { tool: name, server } } : { name };
}

/** A store takes a dot segment as a name like any other, so such a path finds nothing there. */
function refuseDots(scopes: readonly string[]): AdmitOptions["refuse"] {
  if (!scopes.some((scope) => /(^|\/)\.\.?(\/|$)/.test(scope))) return undefined;
  const message =
    'Give the path from the root, with no "." or ".." in it: "/notes.md" for a file, "/" for the top folder.';
  return { code: "ambiguous-argument", message };
}

async function describe(call: Call, backend: Factory, runtime: Runtime) {
  const tool = fileTools.get(call.tool);
  if (!tool) return { call: { ...call, server } };
  const given = call.args as Record<string, string | undefined>;
  const places = await placesOf(await backend(runtime), given[tool.argument] ?? "/", tool.beneath);
  const scopes = (kind: Place["kind"]) =>
    places.flatMap((place) => (place.kind === kind ? place.scope : []));
  const args = { ...given, on_disk: scopes("file"), in_memory: scopes("memory") };
  // The thread's own files keep no label, and a sealed path could lead anywhere.
  const refuse = refuseHandles(call, "a deep agent's files") ?? refuseDots(args.in_memory);
  return { call: { ...call, server, args }, refuse };
}

export function describeIfBuiltIn(tool: object, name: string, backend: Factory): void {
  // A tool's config is also its runtime.
  if (isBuiltIn(name))
    describers.set(tool, (call, config) => describe(call, backend, config as Runtime));
}
