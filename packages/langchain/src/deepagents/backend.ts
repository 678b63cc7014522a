// deepagents itself saves long results and old history, and loads memory and skills, with no tool call.
import { amend } from "@chaincaps/core/kit";
import { ensureConfig } from "@langchain/core/runnables";
import { type BackendProtocolV2, resolveBackend } from "deepagents";
import { type AdapterOptions, runOf } from "../options.ts";
import { fileTools } from "./built-in-tools.ts";
import { type Factory, placesOf } from "./places.ts";

/** States in whose name a file is read only to be written back longer, so that no model sees it. */
export const appending = new WeakSet<object>();

type Label = (paths: readonly string[], beneath?: boolean) => Promise<void>;

/** A label is stored before its write, so it is looked for after the read. */
function labelling(inner: BackendProtocolV2, willWrite: Label, hasRead: Label): BackendProtocolV2 {
  const writing =
    <Rest extends unknown[], Result>(
      write: (path: string, ...rest: Rest) => Result | Promise<Result>,
    ) =>
    async (path: string, ...rest: Rest) => {
      await willWrite([path]);
      return write(path, ...rest);
    };
  const reading =
    <Rest extends unknown[], Result extends { error?: string }>(
      read: (path: string, ...rest: Rest) => Result | Promise<Result>,
    ) =>
    async (path: string, ...rest: Rest) => {
      const result = await read(path, ...rest);
      if (!result.error) await hasRead([path]);
      return result;
    };
  const upload = inner.uploadFiles?.bind(inner);
  const download = inner.downloadFiles?.bind(inner);
  const labelled: Partial<BackendProtocolV2> = {
    write: writing(inner.write.bind(inner)),
    edit: writing(inner.edit.bind(inner)),
    read: reading(inner.read.bind(inner)),
    readRaw: reading(inner.readRaw.bind(inner)),
    async grep(pattern, path, ...rest) {
      const result = await inner.grep(pattern, path, ...rest);
      await hasRead([path ?? "/"], true);
      return result;
    },
    ...(upload && {
      async uploadFiles(files) {
        await willWrite(files.map(([path]) => path));
        return upload(files);
      },
    }),
    ...(download && {
      async downloadFiles(paths) {
        const results = await download(paths);
        await hasRead(paths.filter((_, at) => results[at]?.content !== null));
        return results;
      },
    }),
  };
  return amend(inner, labelled);
}

/** The same backend, where what middleware writes is labelled, and what it reads narrows the budget. */
export function labelledBackend<Context>(
  factory: Factory,
  options: AdapterOptions<Context>,
): Factory {
  return async (runtime) => {
    const backend = await factory(runtime);
    // The file tools are judged by their manifests, which may also seal what they read.
    const { toolCall } = runtime as { toolCall?: { name: string } };
    if (toolCall && fileTools.has(toolCall.name)) return backend;

    const { state } = runtime;
    const conversation = () => runOf(options, ensureConfig(), state).conversation;
    const namesOf = async (paths: readonly string[], beneath = false) => {
      const places = await Promise.all(paths.map((path) => placesOf(backend, path, beneath)));
      return places.flat().map(({ kind, scope }) => `${kind}:${scope}${beneath ? "/**" : ""}`);
    };
    const willWrite: Label = async (paths) => {
      for (const name of await namesOf(paths)) await conversation().labelStorage(name);
    };
    const hasRead: Label = async (paths, beneath) => {
      const origins = appending.has(state as object) ? [] : await namesOf(paths, beneath);
      if (origins.length > 0) await conversation().labelContext({ origins });
    };
    return labelling(await resolveBackend(backend, runtime), willWrite, hasRead);
  };
}
