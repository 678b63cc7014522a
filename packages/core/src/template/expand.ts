import { ChainCapsError } from "../errors.ts";
import { limits } from "../limits.ts";
import { canonicalise } from "../names/canonical.ts";
import { AmbiguousScope, type ScopeContext } from "../names/context.ts";
import { GLOBSTAR, STAR } from "../scope/glob.ts";
import type { Place, Target } from "../scope/target.ts";
import { ANYWHERE, type Filling, fillHole, type Inputs, NO_RESULT } from "./hole.ts";
import type { Choice } from "./lookup.ts";
import type { Template } from "./parse.ts";

/** A resource that a template names. */
export interface Named extends Place {
  readonly choice: Choice | undefined;
  /** The most lists that one of its holes fanned out over. */
  readonly lists: number;
  /** Whether a hole had no value and stands for anything. */
  readonly guessed: boolean;
}

interface Draft extends Filling {
  readonly guessed: boolean;
}

/** Marks a hole that could hold any number of segments. */
const SPAN = "\u0002";

function drafts(template: Template, inputs: Inputs, choice: Choice | undefined): Draft[] {
  const most = template.usesResult ? limits.resultFanOut : limits.fanOut;
  let all: Draft[] = [{ text: "", choice, lists: 0, guessed: false }];
  for (const part of template.parts) {
    const next: Draft[] = [];
    for (const draft of all) {
      if (typeof part === "string") {
        const { choice, lists, guessed } = draft;
        next.push({ text: draft.text + part, choice, lists, guessed });
        continue;
      }
      for (const filling of fillHole(part, inputs, draft.choice)) {
        const wild = filling.text === STAR || filling.text === ANYWHERE;
        const text = draft.text + (filling.text === STAR && part.spans ? SPAN : filling.text);
        const lists = Math.max(draft.lists, filling.lists);
        next.push({ text, choice: filling.choice, lists, guessed: draft.guessed || wild });
      }
      if (next.length > most) {
        throw new ChainCapsError(
          "limit-exceeded",
          `${template.text} names more than ${most} resources.`,
        );
      }
    }
    all = next;
  }
  return all;
}

/** Widens scope text from the segment of a spanning wildcard on. */
function widen(kind: string, text: string): string {
  if (text.includes(ANYWHERE)) return GLOBSTAR;
  const at = text.indexOf(SPAN);
  if (at < 0) return text;
  const start = text.slice(0, text.lastIndexOf("/", at) + 1);
  const inHost = kind === "url" && !/^(?:[^/]*:\/\/)?[^/:][^/]*\/(?!\/)/.test(start);
  return kind === "email" || inHost ? GLOBSTAR : start + GLOBSTAR;
}

function explain(template: Template, error: unknown): unknown {
  if (!(error instanceof AmbiguousScope) || template.holes.length === 0) return error;
  const message = `The value for ${template.text} ${error.problem}.`;
  return new ChainCapsError("ambiguous-argument", message, { cause: error });
}

function targetsOf(template: Template, text: string, context: ScopeContext): Target[] {
  return canonicalise(template.kind, widen(template.kind, text), context, template.isPattern);
}

/** The canonical resources that a template names. Throws a denial if an argument does not fit. */
export function expand(
  template: Template,
  inputs: Inputs,
  context: ScopeContext,
  choice?: Choice,
): Named[] {
  const named: Named[] = [];
  try {
    for (let draft of drafts(template, inputs, choice)) {
      let targets: Target[];
      try {
        targets = targetsOf(template, draft.text, context);
      } catch (error) {
        if (!template.usesResult || inputs.result === NO_RESULT) throw error;
        // A result that names its origin badly could have come from anywhere.
        draft = { ...draft, text: ANYWHERE, guessed: true };
        targets = targetsOf(template, draft.text, context);
      }
      const { text, guessed, lists } = draft;
      const isWild = guessed || text.includes(STAR);
      const written = isWild ? text.replace(/\p{Cc}/gu, "*") : text;
      for (const { region, aliases, found } of targets) {
        named.push({ region, aliases, found, written, choice: draft.choice, lists, guessed });
      }
    }
  } catch (error) {
    throw explain(template, error);
  }
  if (!template.usesResult && named.length > limits.fanOut) {
    const message = `${template.text} names more than ${limits.fanOut} resources.`;
    throw new ChainCapsError("limit-exceeded", message);
  }
  return named;
}
