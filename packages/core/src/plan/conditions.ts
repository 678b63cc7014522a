// `when`. A condition is true, false or undecided, and an undecided one counts on the safe side.
import type { Budget } from "../budget/budget.ts";
import { ChainCapsError } from "../errors.ts";
import { checkLiteral, widestReading } from "../names/canonical.ts";
import { andBeneath, showsFolder } from "../names/directory.ts";
import { isAbsolutePath } from "../names/file-path.ts";
import type { Clause, Condition, Literal } from "../policy/specs.ts";
import { foldLoosely } from "../scope/fold.ts";
import { namesOf } from "../scope/target.ts";
import { expand, type Named } from "../template/expand.ts";
import { HANDLE_START, type Inputs, isMissing } from "../template/hole.ts";
import { type Choice, lookUp } from "../template/lookup.ts";
import { unpack } from "../text/json-text.ts";
import type { Rulebook } from "./rulebook.ts";

export interface CallInputs extends Inputs {
  /** The arguments before sealed values were filled in, on which no condition may depend. */
  readonly asWritten?: unknown;
}

/** What a lenient tool may strip from a value before it compares it. */
const padding = /[\s\p{Cc}"']/gu;

type Truth = boolean | undefined;

function agreed(truths: readonly Truth[]): Truth {
  return truths.every((truth) => truth === truths[0]) ? truths[0] : undefined;
}

function isAmong(value: unknown, literals: readonly Literal[]): Truth {
  if (literals.includes(value as Literal)) return true;
  const loosely = (one: unknown) => foldLoosely(String(one)).replace(padding, "");
  const isOther = literals.every((one) => loosely(one) !== loosely(value));
  return isOther && literals.some((one) => typeof one === typeof value) ? false : undefined;
}

function hasWord(text: string, word: string): boolean {
  const [within, wanted] = [foldLoosely(text), foldLoosely(word)];
  const isCut = (at: number) => at === 0 || !/^\w\w/.test(within.slice(at - 1, at + 1));
  for (let at = 0; at + wanted.length <= within.length; at++)
    if (within.startsWith(wanted, at) && isCut(at) && isCut(at + wanted.length)) return true;
  return false;
}

/** Any text is a name of most kinds, so among several the value's own shape must tell. */
function kindOf(text: string, { allow }: Budget): string | undefined {
  const kinds = new Set(allow.map(({ region }) => region.kind).filter((one) => one !== "display"));
  if (kinds.size === 1) return [...kinds][0];
  if (/^https?:/i.test(text)) return "url";
  if (isAbsolutePath(text)) return "file";
  return text.includes("@") ? "email" : undefined;
}

function isWithin(text: string, budget: Budget, rules: Rulebook): Truth {
  const kind = kindOf(text, budget);
  if (kind === undefined) return undefined;
  checkLiteral(text);
  const truths = widestReading(kind, text, rules).map((target) => {
    if (!target.doubt && budget.allows(target)) return true;
    // A tool that is given a folder may reach all that is in it.
    const names = namesOf(target.found === "directory" ? andBeneath(target) : target);
    const isNear = budget.allow.some(({ region }) =>
      names.some((name) => region.touches(name) || (!target.found && showsFolder(region, name))),
    );
    return isNear ? undefined : false;
  });
  return agreed(truths);
}

function test(condition: Condition, value: unknown, rules: Rulebook): Truth {
  const isText = typeof value === "string";
  if (isMissing(value) || unpack(value) !== undefined || Number.isNaN(value)) return undefined;
  if (isText && value.includes(HANDLE_START)) return undefined;
  switch (condition.test) {
    case "over":
      return typeof value === "number" ? value > condition.limit : undefined;
    case "has":
      return isText ? condition.literals.some((one) => hasWord(value, String(one))) : undefined;
    case "within": {
      const isName = isText || Number.isSafeInteger(value);
      return isName ? isWithin(String(value), rules.budget(condition.budget), rules) : undefined;
    }
    default: {
      const truth = typeof value === "object" ? undefined : isAmong(value, condition.literals);
      return truth === undefined ? undefined : truth === (condition.test === "is");
    }
  }
}

function truthOf(condition: Condition, inputs: CallInputs, rules: Rulebook, choice?: Choice) {
  const { field } = condition;
  const { result, args, asWritten = args, declared } = inputs;
  try {
    const found =
      field.from === "result"
        ? lookUp(field, result, choice)
        : lookUp(field, asWritten, undefined, { declared });
    return agreed(
      found.map(({ value, inText }) => (inText ? undefined : test(condition, value, rules))),
    );
  } catch (error) {
    // A second spelling of its name, or a value that names nothing for certain.
    if (error instanceof ChainCapsError) return undefined;
    throw error;
  }
}

/** What a clause names. In doubt it applies if it restricts, and does not if it grants. */
export function expandClause(clause: Clause, inputs: CallInputs, rules: Rulebook, from?: Choice) {
  const { when } = clause;
  if (when === undefined) return expand(clause, inputs, rules, from);
  const truths = (choice?: Choice) => when.map((one) => truthOf(one, inputs, rules, choice));
  // The arguments of a clause that does not apply need not be there.
  if (truths(from).includes(false)) return [];
  const applies = ({ choice }: Named) =>
    truths(choice).every((truth) => truth ?? inputs.use !== "grant");
  return expand(clause, inputs, rules, from).filter(applies);
}
