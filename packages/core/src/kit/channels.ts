import type { Call, Outcome } from "../api/call.ts";
import { isRecord } from "../text/values.ts";

// A policy can replace the manifest of each of these calls by a key with its name.
const UNNAMED = "unnamed";

function filePath(uri: string): string | undefined {
  const [, path] = /^file:(?:\/\/(?:localhost)?)?(\/(?!\/)[^?#\\]*)$/i.exec(uri) ?? [];
  if (path === undefined || /%2f|%5c/i.test(path)) return undefined;
  try {
    return decodeURIComponent(path).replace(/^\/(?=[a-z]:\/)/i, "");
  } catch {
    return undefined;
  }
}

/**
 * The call that stands for reading an MCP resource. A `file:` URI reads that file, an http(s) one
 * reads and writes that URL, and any other reads `resource:SERVER/scheme/rest`, unless the policy
 * has a manifest for `mcp:read-resource:SCHEME`.
 *
 * @example
 * const admission = await conversation.admit(resourceCall("file:///srv/notes.md", "files"));
 */
export function resourceCall(uri: string, server?: string): Call {
  const tool = "mcp:read-resource";
  if (/^\s*file:/i.test(uri)) {
    // One that is not plain stays a URI, which no file template accepts.
    const path = filePath(uri) ?? uri.trim().replace(/^file:\/*/i, "file://");
    return { tool, server, args: { uri, path }, manifest: { reads: "file:{path}" } };
  }
  if (/^\s*https?:/i.test(uri))
    return { tool, server, args: { uri }, manifest: { reads: "url:{uri}", writes: "url:{uri}" } };
  const rest = uri.replace(
    /^([a-z][a-z\d+.-]*):\/*/i,
    (_, scheme: string) => `${scheme.toLowerCase()}/`,
  );
  const [scheme = "", first, second] = rest.split("/", 3);
  return {
    tool,
    alias: `${tool}:${scheme}`,
    server,
    args: { uri, server: server ?? UNNAMED, rest, first, second },
    manifest: { reads: "resource:{server}/{rest...}" },
  };
}

/**
 * The call that stands for getting an MCP prompt. It reads `mcp-prompt:SERVER/name`.
 *
 * @example
 * const admission = await conversation.admit(promptCall("review", "github"));
 */
export function promptCall(name: string, server?: string): Call {
  const manifest = { reads: "mcp-prompt:{server}/{name...}" };
  return { tool: "mcp:get-prompt", server, args: { server: server ?? UNNAMED, name }, manifest };
}

/**
 * The call that stands for any other message to or from a server, as a read or a write of
 * `server:NAME`. With neither, it is a write only if the policy calls that server remote.
 *
 * @example
 * const admission = await conversation.admit(messageCall("completion/complete", "docs", { reads: true }));
 */
export function messageCall(
  method: string,
  server?: string,
  { reads = false, writes = false } = {},
): Call {
  const place = ["server:{server}"];
  const manifest = { reads: reads ? place : [], writes: writes ? place : [] };
  return {
    tool: `mcp:${method.replaceAll("/", ".")}`,
    server,
    args: { server: server ?? UNNAMED },
    manifest,
  };
}

/**
 * What a server's `_meta.ifc` label adds to a result: the origins `ifc:private/SERVER` and
 * `ifc:untrusted/SERVER`. Each gets `[display]` unless a source names it, so a label only tightens.
 *
 * @example
 * await admitted.label({ result, ceiling: ifcCeiling(result._meta?.ifc, "github") });
 */
export function ifcCeiling(label: unknown, server?: string): Outcome["ceiling"] {
  if (label === undefined || label === null) return undefined;
  const { confidentiality = "public", integrity = "trusted" } = isRecord(label)
    ? label
    : { confidentiality: "unreadable" };
  const marks = [
    ...(confidentiality === "public" ? [] : ["private"]),
    ...(integrity === "trusted" ? [] : ["untrusted"]),
  ];
  if (marks.length === 0) return undefined;
  return { origins: marks.map((mark) => `ifc:${mark}/${server ?? UNNAMED}`), budget: ["display"] };
}
