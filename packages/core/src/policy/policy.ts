import { builtin, type FileAccess, localFiles } from "../files.ts";
import { isRecord, listOf } from "../text/values.ts";
import { compile } from "./compile.ts";
import type { CompiledPolicy } from "./compiled.ts";
import { format, refuseMistakes } from "./diagnostic.ts";
import type { PolicyInput } from "./input.ts";
import { LayerLoader } from "./layers.ts";

export interface PolicyOptions {
  /** Finds a package's policy, such as `@chaincaps/packs/filesystem`, where it is not installed. */
  readonly resolve?: ((specifier: string) => string) | undefined;
  /** By default the runtime's own files, where it has any. */
  readonly files?: FileAccess | false | undefined;
  /** Told of each rule that loads, but hardly means what it seems to. By default `console.warn`. */
  readonly onWarning?: ((message: string) => void) | undefined;
}

/** A policy that has been checked and is ready for `createGuard`. */
export interface Policy {
  /** SHA-256 of what it says; comments, order and layout do not count. */
  readonly hash: string;
  /** The files that it was read from, which no tool may change. */
  readonly files: readonly string[];
  /** Whether `servers` lets a method beyond the protocol's own through to an MCP server. */
  allowsMethod(method: string, server?: string): boolean;
}

// A registered symbol, so that a policy from a second installed copy of the core is recognised.
const compiledKey = Symbol.for("chaincaps.policy");

export function isPolicy(value: unknown): value is Policy {
  return isRecord(value) && compiledKey in value;
}

export function compiledOf(policy: Policy): CompiledPolicy {
  return (policy as Policy & { [compiledKey]: CompiledPolicy })[compiledKey];
}

export function fileAccess(option: PolicyOptions["files"]): FileAccess | undefined {
  return option === false ? undefined : (option ?? localFiles());
}

function build(options: PolicyOptions, load: (loader: LayerLoader) => unknown): Policy {
  const files = fileAccess(options.files);
  const loader = new LayerLoader(files, options.resolve);
  load(loader);
  const compiled = compile(loader.layers, loader.diagnostics, files);
  refuseMistakes(loader.diagnostics);
  const { onWarning = (message) => console.warn(`ChainCaps: ${message}`) } = options;
  for (const warning of compiled.warnings) onWarning(format(warning));
  const policy: Policy = {
    get hash() {
      return compiled.hash;
    },
    files: compiled.files,
    allowsMethod: (method, server) =>
      server !== undefined && listOf(compiled.servers.get(server)?.methods).includes(method),
  };
  return Object.defineProperty(policy, compiledKey, { value: compiled });
}

/**
 * Reads a policy from a YAML or JSON file. Throws a `PolicyError` that lists every mistake.
 *
 * @example
 * const policy = loadPolicy(new URL("chaincaps.yaml", import.meta.url));
 */
export function loadPolicy(file: string | URL, options: PolicyOptions = {}): Policy {
  const path = typeof file === "string" ? file : builtin?.("node:url").fileURLToPath(file);
  return build(options, (loader) => loader.file(path ?? String(file)));
}

/**
 * Reads a policy from YAML or JSON text. `file` names it in messages, and is where its `extends`
 * start from.
 *
 * @example
 * const policy = parsePolicy("version: 1\ntools: { summarize: {} }");
 */
export function parsePolicy(
  text: string | Uint8Array,
  options: PolicyOptions & { readonly file?: string | undefined } = {},
): Policy {
  return build(options, (loader) => loader.text(text, options.file ?? "(policy)", options.file));
}

/**
 * Checks a policy that is written as an object.
 *
 * @example
 * const policy = definePolicy({ version: 1, tools: { read_file: { reads: "file:{path}" } } });
 */
export function definePolicy(input: PolicyInput, options: PolicyOptions = {}): Policy {
  return build(options, (loader) => loader.object(input));
}
