import { ChainCapsError } from "../errors.ts";
import { limits } from "../limits.ts";
import { canonicalise, widestReading } from "../names/canonical.ts";
import { AmbiguousScope, type ScopeContext } from "../names/context.ts";
import { GLOBSTAR, STAR } from "../scope/glob.ts";
import { Region } from "../scope/region.ts";
import { NO_ALIASES, type Place, type Target } from "../scope/target.ts";
import {
  ANYWHERE,
  type Filling,
  fillHole,
  type Inputs,
  joined,
  JSON_TEXT,
  NO_RESULT,
} from "./hole.ts";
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

/** Marks a hole that could hold any number of segments. */
const SPAN = "\u0002";

function drafts(template: Template, inputs: Inputs, choice: Choice | undefined): Filling[] {
  const most = template.usesResult ? limits.resultFanOut : limits.fanOut;
  let all: Filling[] = [{ text: "", choice, lists: 0 }];
  for (const part of template.parts) {
    const next: Filling[] = [];
    for (const draft of all) {
      if (typeof part === "string") {
        next.push({ ...draft, text: draft.text + part });
        continue;
      }
      for (const filling of fillHole(part, inputs, draft.choice)) {
        const wild = filling.text === STAR || filling.text.includes(ANYWHERE);
        const text = draft.text + (filling.text === STAR && part.spans ? SPAN : filling.text);
        next.push(joined(draft, filling, text, wild));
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

function targetsOf(template: Template, draft: Filling, context: ScopeContext): Target[] {
  const { kind, holes, isPattern } = template;
  if (draft.flaw instanceof Error) throw draft.flaw;
  // A pattern's variables are the application's, and doubt in a pattern would grant.
  const isCallers = holes.some(({ fields }) => fields.some(({ from }) => from !== "vars"));
  const read = isCallers ? widestReading : canonicalise;
  const startsWithArgument = isCallers && kind === "file" && typeof template.parts[0] !== "string";
  const home = startsWithArgument ? context.files?.toolHome : undefined;
  const text = home ? draft.text.replace(/^~(?=[\\/]|$)/, () => home) : draft.text;
  const targets = read(kind, widen(kind, text), context, isPattern);
  if (!draft.inText && !draft.isRaw) return targets;
  return targets.map((target) => ({ ...target, doubt: { ...target.doubt, problem: JSON_TEXT } }));
}

/** What stands in for a draft that names no resource. Throws if nothing can. */
function inPlaceOf(error: unknown, template: Template, draft: Filling, inputs: Inputs): Target[] {
  const { kind, holes, usesResult } = template;
  const anywhere = { region: Region.whole(kind), aliases: NO_ALIASES };
  // A result that names its origin badly could have come from anywhere.
  if (usesResult && inputs.result !== NO_RESULT)
    return [{ ...anywhere, doubt: { problem: "cannot be read" } }];
  if (!(error instanceof AmbiguousScope)) throw error;
  if (holes.some(({ filters }) => filters.at(-1) === "links"))
    return [{ ...anywhere, doubt: { problem: error.problem } }];
  if (!draft.isRaw) throw error;
  // No address or URL is spelled like JSON text. Nor is a file, until somebody writes it.
  const isNoName = kind === "email" || kind === "url" || (kind === "file" && inputs.use === "read");
  if (isNoName && (kind !== "url" || template.parts.length === 1)) return [];
  if (kind === "file") throw new AmbiguousScope(JSON_TEXT);
  return [{ ...anywhere, doubt: { problem: JSON_TEXT } }];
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
    for (const draft of drafts(template, inputs, choice)) {
      let targets: Target[];
      try {
        targets = targetsOf(template, draft, context);
      } catch (error) {
        targets = inPlaceOf(error, template, draft, inputs);
      }
      const { text, guessed = false, lists } = draft;
      const written = guessed || text.includes(STAR) ? text.replace(/\p{Cc}/gu, "*") : text;
      for (const { region, aliases, found, doubt, spelling } of targets)
        named.push({
          region,
          aliases,
          found,
          doubt,
          spelling,
          written,
          choice: draft.choice,
          lists,
          guessed,
        });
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
