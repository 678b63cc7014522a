import { isChainCapsError } from "../errors.ts";
import { builtin, type FileAccess } from "../files.ts";
import { limits } from "../limits.ts";
import { isAbsolutePath } from "../names/file-path.ts";
import { decodeText } from "../text/decode.ts";
import { listOf } from "../text/values.ts";
import type { Diagnostic, Position } from "./diagnostic.ts";
import { objectDocument, type PolicyDocument, textDocument } from "./document.ts";
import type { ExtendsInput, PolicyInput } from "./input.ts";
import { validate } from "./validate.ts";

/** One file or object of a policy. */
export interface Layer {
  readonly document: PolicyDocument;
  readonly input: Partial<PolicyInput>;
  /** Absolute, if it came from a file. */
  readonly path: string | undefined;
  readonly directory: string | undefined;
  /** The one server that its tools apply to. */
  readonly server: string | undefined;
  /** Every layer that it extends, directly or not. */
  readonly extended: Set<Layer>;
}

/** Turns the name of a package's policy into a path. */
export type Resolver = (specifier: string) => string;

const resolverAt =
  (from: string) =>
  (specifier: string): string | undefined =>
    builtin?.("node:module").createRequire(from).resolve(specifier);

/** A pack's text, if `@chaincaps/packs` has been imported. A bundle has no other way to it. */
function importedPack(specifier: string): string | undefined {
  const packs: unknown = Reflect.get(globalThis, Symbol.for("chaincaps.packs"));
  return (packs as ReadonlyMap<string, string> | undefined)?.get(specifier);
}

function absolutePath(path: string, directory: string | undefined, files: FileAccess): string {
  const home = path.replace(/^~(?=[\\/])/, () => files.home);
  const whole = isAbsolutePath(home) ? home : `${directory ?? files.cwd()}/${home}`;
  return whole.replaceAll("\\", "/").replace(/\/(\.\/)+/g, "/");
}

/** What cannot be inspected counts as there, so that it is not passed over for another file. */
function mayExist(path: string, files: FileAccess): boolean {
  try {
    return files.inspect(path) !== undefined;
  } catch {
    return true;
  }
}

/** The file that a name means, and any other that it could mean as well. */
function meanings(
  name: string,
  directory: string | undefined,
  files: FileAccess,
): [path: string, rival?: string] {
  const here = absolutePath(name, directory, files);
  const inProject = absolutePath(name, directory ?? files.project?.(), files);
  if (inProject === here || !mayExist(here, files)) return [inProject];
  return mayExist(inProject, files) ? [inProject, here] : [here];
}

/** Reads a policy and all that it extends. */
export class LayerLoader {
  readonly layers: Layer[] = [];
  readonly diagnostics: Diagnostic[] = [];
  readonly #files: FileAccess | undefined;
  readonly #resolve: Resolver | undefined;
  readonly #loaded = new Map<string, Layer | undefined>();
  readonly #loading = new Set<unknown>();

  constructor(files: FileAccess | undefined, resolve: Resolver | undefined) {
    this.#files = files;
    this.#resolve = resolve;
  }

  #report(at: Position, message: string, fix: string): undefined {
    this.diagnostics.push({ ...at, path: "", message, fix });
    return undefined;
  }

  #tooLarge(file: string): undefined {
    const message = `It is larger than ${limits.policyBytes} bytes.`;
    return this.#report({ file }, message, 'Split it into files joined with "extends".');
  }

  object(data: unknown, parent?: Layer, server?: string): Layer | undefined {
    const file = parent ? `(object in ${parent.document.file})` : "(policy)";
    if (this.#loading.has(data))
      return this.#report({ file }, "It extends itself.", "Break the cycle.");
    this.#loading.add(data);
    const place = { path: undefined, directory: parent?.directory, server };
    const layer = this.#add(objectDocument(data, file), place);
    this.#loading.delete(data);
    return layer;
  }

  text(
    content: string | Uint8Array,
    file: string,
    path?: string,
    server?: string,
  ): Layer | undefined {
    if (content.length > limits.policyBytes) return this.#tooLarge(file);
    let text: string;
    try {
      text = typeof content === "string" ? content : decodeText(content);
    } catch (error) {
      if (!isChainCapsError(error)) throw error;
      return this.#report({ file }, error.message, "Save it as UTF-8.");
    }
    const document = textDocument(text, file, this.diagnostics);
    const whole = path && this.#files ? absolutePath(path, undefined, this.#files) : undefined;
    const directory = whole?.slice(0, whole.lastIndexOf("/"));
    return document && this.#add(document, { path: whole, directory, server });
  }

  file(
    name: string,
    from?: { layer: Layer; at: Position; server: string | undefined },
  ): Layer | undefined {
    const at = from?.at ?? { file: name };
    const files = this.#files;
    if (!files)
      return this.#report(at, "This runtime has no files.", "Pass the policy as an object.");
    const [path, rival] = meanings(name, from?.layer.directory, files);
    if (rival !== undefined) {
      const message = `The policy "${name}" could be ${path} or ${rival}.`;
      return this.#report(at, message, "Remove one, or give an absolute path.");
    }
    const plain = decodeURI(new URL(`file:///${encodeURI(path).replace(/[?#]/g, "_")}`).pathname);
    const identity = JSON.stringify([plain, from?.server]);
    if (this.#loading.has(plain))
      return this.#report(at, `"${name}" extends itself.`, "Break the cycle.");
    if (this.#loaded.has(identity)) return this.#loaded.get(identity);
    let bytes: Uint8Array;
    try {
      bytes = files.read(path);
    } catch (error) {
      const reason = (error as { code?: string }).code ?? "unreadable";
      if (reason === "limit-exceeded") return this.#tooLarge(from ? path : name);
      const where = isAbsolutePath(name)
        ? ""
        : ` It means ${path} here; an absolute one holds in any folder.`;
      const fix = from ? "Give a path relative to this file." : `Check the path.${where}`;
      return this.#report(at, `Cannot read the policy "${name}" (${reason}).`, fix);
    }
    this.#loading.add(plain);
    const layer = this.text(bytes, from ? path : name, path, from?.server);
    this.#loading.delete(plain);
    this.#loaded.set(identity, layer);
    return layer;
  }

  #add(document: PolicyDocument, place: Pick<Layer, "path" | "directory" | "server">) {
    if (this.layers.length >= limits.policyFiles) {
      const message = `The policy is made of more than ${limits.policyFiles} files.`;
      return this.#report({ file: document.file }, message, "Merge some of them.");
    }
    const input = validate(document, this.diagnostics);
    const layer: Layer = { ...place, document, input, extended: new Set() };
    this.layers.push(layer);
    for (const [index, entry] of listOf<ExtendsInput | undefined>(input.extends).entries()) {
      const parent = entry && this.#parent(entry, layer, document.locate(["extends", index]));
      if (parent) for (const one of [parent, ...parent.extended]) layer.extended.add(one);
    }
    return layer;
  }

  #parent(entry: ExtendsInput, layer: Layer, at: Position): Layer | undefined {
    const long = typeof entry === "string" || "version" in entry ? { from: entry } : entry;
    const from = long.from as string | PolicyInput | undefined;
    const server = ("server" in long ? long.server : undefined) ?? layer.server;
    if (typeof from !== "string") return from && this.object(from, layer, server);
    const isPath =
      /^[.~]/.test(from) || isAbsolutePath(from) || /^[^@].*\.(ya?ml|json)$/i.test(from);
    if (isPath) return this.file(from, { layer, at, server });
    const name = from.replace(/\/$/, "");
    const path = this.#locatePackage(name, layer);
    if (path !== undefined) return this.file(path, { layer, at, server });
    const text = importedPack(name);
    if (text !== undefined) return this.#pack(name, text, server);
    const hint = name.startsWith("@chaincaps/packs/")
      ? ' In a bundle, or without files, import "@chaincaps/packs" first.'
      : "";
    const fix = `Check the name and install its package, or start a path with "./".${hint}`;
    return this.#report(at, `Cannot find the policy "${from}".`, fix);
  }

  /** Like a file, it is one layer however often it is extended. */
  #pack(name: string, text: string, server: string | undefined): Layer | undefined {
    const identity = JSON.stringify([name, server]);
    if (!this.#loaded.has(identity))
      this.#loaded.set(identity, this.text(text, name, undefined, server));
    return this.#loaded.get(identity);
  }

  #locatePackage(name: string, layer: Layer): string | undefined {
    if (!this.#files) return undefined;
    const beside = resolverAt(`${layer.directory ?? this.#files.cwd()}/`);
    const ours = [resolverAt(import.meta.url), this.#resolve];
    // An agent that may install packages beside the policy must not replace our packs.
    for (const resolve of name.startsWith("@chaincaps/") ? [...ours, beside] : [beside, ...ours]) {
      try {
        const path = resolve?.(name);
        if (path !== undefined) return path;
      } catch {
        // The next place may have it.
      }
    }
    return undefined;
  }
}
