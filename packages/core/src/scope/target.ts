import type { Region } from "./region.ts";

/** A scope in canonical form. */
export interface Target {
  readonly region: Region;
  /** Other names by which it was reached or may be known. They restrict, and never permit. */
  readonly aliases: readonly Region[];
  /** For a local file: what is at the part of its path that has no wildcard. */
  readonly found?: "file" | "directory" | undefined;
  /** For a write of files: whether it touches an exception, where its region does not tell. */
  readonly touches?: (exception: Region) => boolean;
}

/** A target that a call names. */
export interface Place extends Target {
  /** The scope as the caller wrote it. */
  readonly written: string;
}

export const NO_ALIASES: readonly Region[] = [];

export function namesOf({ region, aliases }: Target): Region[] {
  return [region, ...aliases];
}
