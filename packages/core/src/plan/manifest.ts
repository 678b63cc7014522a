import type { Call } from "../api/call.ts";
import { revealTool } from "../api/reveal.ts";
import { ChainCapsError } from "../errors.ts";
import { compileExtra } from "../policy/extra.ts";
import type { Clause, Manifest } from "../policy/specs.ts";
import { ANY_ARGUMENTS, NO_RESULT } from "../template/hole.ts";
import { lookUp } from "../template/lookup.ts";
import { isRecord, parseStructure } from "../text/values.ts";
import type { CallInputs } from "./conditions.ts";
import type { Rulebook } from "./rulebook.ts";

/** The manifest that judges a call, and the arguments that it reads. */
export interface Resolved {
  /** The name that was called, before any dispatch. */
  readonly tool: string;
  readonly manifest: Manifest;
  readonly args: unknown;
  readonly server: string | undefined;
  /** If sealed values were filled in: the arguments with their handles. */
  readonly asWritten?: unknown;
}

export function inputsOf(
  { manifest, args, asWritten }: Resolved,
  { vars }: Rulebook,
  use: CallInputs["use"],
  result: unknown = NO_RESULT,
): CallInputs {
  return { args, asWritten, vars, result, use, declared: manifest.argumentNames };
}

/** The same call, as if its manifest had only these of its reads. */
export function withReads(resolved: Resolved, reads: readonly Clause[]): Resolved {
  if (reads.length === resolved.manifest.reads.length) return resolved;
  return { ...resolved, manifest: { ...resolved.manifest, reads } };
}

const MAX_DISPATCHES = 8;
const NOTHING = {};

function soleValue(args: unknown, path: string): unknown {
  const [only, ...more] = lookUp({ from: "args", path: path.split(".") }, args, undefined);
  if (more.length === 0 && only?.lists === 0) return only.value;
  throw new ChainCapsError("ambiguous-argument", `The argument {${path}} must be one value.`);
}

function dispatched(args: unknown, { tool, args: where }: NonNullable<Manifest["dispatch"]>) {
  const name = soleValue(args, tool);
  if (typeof name !== "string" || name === "") {
    throw new ChainCapsError("missing-argument", `The argument {${tool}} must name a tool.`);
  }
  const inner = where === undefined ? args : soleValue(args, where);
  return { tool: name, args: typeof inner === "string" ? (parseStructure(inner) ?? inner) : inner };
}

/** Throws `unknown-tool` if nothing says what the tool touches. */
export function resolveManifest(call: Call, rules: Rulebook): Resolved {
  const { policy } = rules;
  let { tool, args, server } = call;
  if (typeof (tool as unknown) !== "string")
    throw new ChainCapsError("unknown-tool", "The call names no tool.");
  if (tool === revealTool.name)
    return { tool, manifest: compileExtra(rules).manifest(tool, NOTHING), args, server: undefined };
  for (let hops = 0; hops <= MAX_DISPATCHES; hops++) {
    const { manifest: standIn, alias }: Partial<Call> = hops === 0 ? call : {};
    const match = policy.tools.find(tool, server, alias);
    if (standIn && !match?.exact)
      return { tool, manifest: compileExtra(rules).manifest(tool, standIn), args, server };
    if (match === undefined) {
      const which = hops === 0 ? "this tool" : "the tool that this one calls";
      throw new ChainCapsError("unknown-tool", `The policy has no manifest for ${which}.`);
    }
    const { manifest } = match;
    server = match.server;
    if (manifest.dispatch === undefined) {
      // A server would unpack such arguments where an optional hole found nothing.
      const isPlain = args === ANY_ARGUMENTS || isRecord(args ?? {});
      if (!isPlain && manifest.argumentNames.size > 0) {
        throw new ChainCapsError("ambiguous-argument", "The arguments are not an object.");
      }
      return { tool: call.tool, manifest, args, server };
    }
    ({ tool, args } = dispatched(args, manifest.dispatch));
  }
  throw new ChainCapsError(
    "limit-exceeded",
    `The call dispatches more than ${MAX_DISPATCHES} times.`,
  );
}
