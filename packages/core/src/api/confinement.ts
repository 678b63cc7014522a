import type { Call } from "./call.ts";
import type { Decision } from "./decision.ts";

/** A call whose arguments do not say what it touches, but which can be fenced in. */
export interface ConfinedCall extends Call {
  /** The folder that it works in, as an absolute path. Its own source sets what counts as narrower. */
  readonly folder: string;
  /** Without this it only reads, as a search does. */
  readonly acts?: boolean | undefined;
  /** Programs and libraries that it may see. They restrict nothing, unless a source names a part. */
  readonly toolchain?: readonly string[] | undefined;
  /** Tests for the paths that it cannot do without. A stored label on one narrows the budget in place of hiding it. */
  readonly needs?: ((path: string) => boolean) | undefined;
}

/** All that a call may touch. It has been judged and labelled by this, so hold it to this. */
export interface Confinement {
  readonly status: "confined";
  readonly decision: Decision;
  /** Absolute paths, each with all beneath it. */
  readonly sees: readonly string[];
  readonly hidden: readonly string[];
  readonly writable: readonly string[];
  /** Beneath what is writable. Some may not exist yet. */
  readonly readOnly: readonly string[];
  /** Patterns of the hosts that it may reach, such as `url:docs.example/**`. */
  readonly hosts: readonly string[];
  /** In the store's own form, the label for whatever it writes. */
  readonly label: readonly string[];
}
