import type { Action, Decision } from "@chaincaps/core";

/** Format 2 adds actions and keys. A decision in a log without a key is still written as format 1. */
export const formatVersion = 2;

/** Every line starts so. No string within a line can hold this, as its quotes would be escaped. */
export const lineStart = /\{"version":\d+,"chain":"(\w+)","sequence":\d+(?:,"keyedBy":"(\w+)")?/;

/** A writer puts the lineage of a conversation beyond this many in full again. */
export const rememberedConversations = 4096;

/** A line's place in the log. */
export interface Link {
  readonly chain: string;
  readonly sequence: number;
  readonly keyedBy?: string;
  /** In a keyed log, the {@link shortHash} of the last lines before it, if another chain wrote there. */
  readonly after?: readonly string[];
  /** `lineage` goes on from the first `count` sources of an earlier record of this chain. */
  readonly inherits?: { readonly sequence: number; readonly count: number };
  readonly hash: string;
}

/** What a log holds. Only an action has the field `action`. */
export type AuditRecord = Decision | Action;

export const shortHash = (hash: string) => hash.slice(0, 16);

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
