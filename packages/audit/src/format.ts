import { hash } from "node:crypto";
import type { Decision } from "@chaincaps/core";

export const formatVersion = 1;

/** Every line starts so. No string within a line can hold this, as its quotes would be escaped. */
export const lineStart = `{"version":${formatVersion},"chain":"`;

/** One line of the log: a decision, and its place in its writer's chain. */
export interface Entry extends Decision {
  readonly chain: string;
  readonly sequence: number;
  /** `lineage` goes on from the first `count` sources of an earlier record of this chain. */
  readonly inherits?: { readonly sequence: number; readonly count: number };
  readonly hash: string;
}

/** Hashes a line's text, without its `hash` field, behind the hash of the line before it. */
export function linkHash(previous: string, body: string): string {
  return hash("sha256", previous + body);
}

export function withHash(body: string, digest: string): string {
  return `${body.slice(0, -1)},"hash":"${digest}"}`;
}

export function withoutHash(line: string): string {
  return line.replace(/,"hash":"[\da-f]{64}"}$/, "}");
}

/** JSON in printable ASCII, so that no terminal or editor acts on what a model wrote. */
export function asciiJson(value: unknown): string {
  return JSON.stringify(value).replace(
    /[\u007f-\uffff]/g,
    (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
}
