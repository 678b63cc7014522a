import type { Renderer } from "@chaincaps/core/kit";

/** The most text that is held back to judge one link. A longer one could lead anywhere. */
export const lookAhead = 4096;

/** Stands for a destination that cannot be known, such as that of a script. */
export const anywhere = "*";

/** The unread text, from the character that may start a link. */
export interface View {
  readonly text: string;
  /** Whether waiting would show more: the reply goes on, and the view is not full. */
  readonly open: boolean;
  /** The end of the word that was written just before. */
  readonly before: string;
  readonly renderer: Renderer;
}

/** Text that some renderer would fetch or link. */
export interface Candidate {
  /** Every destination that it can be read as. All must be allowed. */
  readonly targets: readonly string[];
  /** How much of the view the targets come from. */
  readonly length: number;
  /** If allowed, how much of the view needs no second look. */
  readonly pass: number;
  /** If allowed, how much of the view holds no other bare URL. */
  readonly cleared: number;
  /** If forbidden, `text` stands in for the first `length` characters of the view. */
  readonly defused: { readonly text: string; readonly length: number };
  /** Text elsewhere in the reply can select it or feed it: a definition, or an open element. */
  readonly reach?: "definition" | "open";
}

/** There is no link here, nor a bare URL in the next `cleared` characters. */
export interface Nothing {
  readonly cleared: number;
}

export type Finding = Candidate | Nothing | "wait";

export const nothing: Nothing = { cleared: 0 };
