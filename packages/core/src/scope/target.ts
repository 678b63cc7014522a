import type { Region } from "./region.ts";

/** Why an argument can be read in more than one way. Doubt restricts, and never grants. */
export interface Doubt {
  /** Completes "The value ...", and never quotes it. */
  readonly problem: string;
  /** A region that stands for this very spelling, and for no other. */
  readonly exact?: Region | undefined;
}

/** A scope in canonical form. */
export interface Target {
  readonly region: Region;
  /** Other names by which it was reached or may be known. They restrict, and never permit. */
  readonly aliases: readonly Region[];
  /** Set if the region is one reading of several, or was widened to hold them all. */
  readonly doubt?: Doubt | undefined;
  /** For a URL whose spelling says more than its region does: a region for this very spelling. */
  readonly spelling?: Region | undefined;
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

/** What must be among the destinations of a bound scope for that to hold this target. */
export function asSpelled(target: Pick<Target, "region" | "doubt" | "spelling">): Region {
  return target.doubt?.exact ?? target.spelling ?? target.region;
}

/** The destinations that a target may add to a bound scope. Its own spelling comes last. */
export function asGranted({ region, doubt, spelling }: Target): Region[] {
  if (doubt === undefined) return spelling ? [region, spelling] : [region];
  return doubt.exact ? [doubt.exact] : [];
}

export function namesOf({ region, aliases }: Target): Region[] {
  return [region, ...aliases];
}
