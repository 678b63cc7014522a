// What a path in a deep agent's backend is called in the policy.
import {
  type AnyBackendProtocol,
  CompositeBackend,
  FilesystemBackend,
  isSandboxProtocol,
  type resolveBackend,
  StateBackend,
  StoreBackend,
} from "deepagents";
import { behindRoute, diskPathOf, namespacesOf } from "./internals.ts";

/** Gives the backend for one use of it. Only through one can we tell who that user is. */
export type Factory = Extract<Parameters<typeof resolveBackend>[0], (runtime: never) => unknown>;
export type Runtime = Parameters<Factory>[0];

export interface Place {
  readonly kind: "file" | "memory";
  readonly scope: string;
}

function inMemory(...parts: string[]): Place {
  return { kind: "memory", scope: parts.join("/").split("/").filter(Boolean).join("/") };
}

function routesOf(backend: CompositeBackend, path: string, beneath: boolean) {
  const folder = path.endsWith("/") ? path : `${path}/`;
  const mounted = backend.routePrefixes.filter((prefix) => beneath && prefix.startsWith(folder));
  return [path, ...mounted].map((one) => backend.resolveBackendForPath(one));
}

async function locate(
  backend: AnyBackendProtocol,
  path: string,
  beneath: boolean,
): Promise<Place[]> {
  // Such a file is part of its thread, like a message.
  if (StateBackend.isInstance(backend)) return [];
  if (CompositeBackend.isInstance(backend)) {
    const places = routesOf(backend, path, beneath).map(([route, rest]) => {
      const tellsItself = StateBackend.isInstance(route) || CompositeBackend.isInstance(route);
      return locate(tellsItself ? route : behindRoute(route), rest, beneath);
    });
    return (await Promise.all(places)).flat();
  }
  if (backend instanceof FilesystemBackend)
    return [{ kind: "file", scope: diskPathOf(backend, path) }];
  if (backend instanceof StoreBackend)
    return (await namespacesOf(backend, beneath)).map((names) => inMemory(...names, path));
  // Links in a sandbox cannot be seen from here, so all its files count as one.
  if (isSandboxProtocol(backend)) return [inMemory("sandbox", backend.id)];
  return [inMemory("backend", path)];
}

/** The places that a path leads to. With `beneath`, also those that are mounted under it. */
export async function placesOf(
  backend: AnyBackendProtocol,
  path: string,
  beneath = false,
): Promise<Place[]> {
  // deepagents tidies a path for some calls only, and that can change its route.
  const tidy = `/${path
    .split("/")
    .filter((name) => name !== "" && name !== ".")
    .join("/")}`;
  const spellings = new Set(path === "" || path.startsWith("/") ? [path || "/", tidy] : [path]);
  const places = await Promise.all([...spellings].map((one) => locate(backend, one, beneath)));
  return [...new Map(places.flat().map((one) => [`${one.kind}:${one.scope}`, one])).values()];
}
