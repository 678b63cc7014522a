// A tool with conditions is searched as several plain tools, each with the tested values fixed.
import {
  argumentsOf,
  type Clause,
  clausesOf,
  type Condition,
  type Manifest,
} from "@chaincaps/core/engine";
import {
  inputsFrom,
  keyOf,
  type Sampler,
  truthOf,
  type Values,
  valuesAround,
} from "./conditions.ts";
import type { Tool } from "./tool.ts";

const MAX_MODES = 64;

/** Values for some of the tested fields. */
interface Choice {
  readonly given: Values;
  /** The clauses that may still apply, and a mark for each value that also fills a hole. */
  readonly live: ReadonlySet<Clause | string>;
}

/** One value for one field, or none, and the clauses that it rules out. */
interface Option {
  readonly key: string;
  readonly value: unknown;
  readonly rulesOut: ReadonlySet<Clause>;
  readonly mark: string | undefined;
}

const isConditional = ({ when }: Clause) => when !== undefined;

function optionsFor(model: Sampler, tool: Tool, manifests: readonly Manifest[], key: string) {
  const clauses = manifests.flatMap(clausesOf);
  const grants = new Set(manifests.flatMap(({ readers, vouches }) => [...readers, ...vouches]));
  const testsOf = ({ when = [] }: Clause) => when.filter(({ field }) => keyOf(field) === key);
  const testing = clauses.filter((clause) => testsOf(clause).length > 0);
  const fillsHole = clauses.some(({ holes }) =>
    holes.some(({ fields }) => fields.some((field) => keyOf(field) === key)),
  );
  const option = (value: unknown, mark: string): Option => {
    const inputs = inputsFrom(new Map([[key, value]]), model.placeholders.vars);
    const fails = (clause: Clause) => (condition: Condition) =>
      !(truthOf(condition, inputs, model.rules) ?? !grants.has(clause));
    // An open hole is filled later, and tested then.
    const tested = fillsHole && value === undefined ? [] : testing;
    const rulesOut = new Set(tested.filter((clause) => testsOf(clause).some(fails(clause))));
    return { key, value, rulesOut, mark: fillsHole ? `${key} ${mark}` : undefined };
  };
  const argument = argumentsOf(tool).find(({ path }) => `args.${path}` === key);
  const options = testing
    .flatMap(testsOf)
    .flatMap((condition) =>
      [...new Set(valuesAround(model, condition, argument))].map((value) =>
        option(value, condition.test === "within" ? "within" : JSON.stringify(value)),
      ),
    );
  // The first of equals is kept, and a condition that holds is a plainer example than a missing value.
  const none = option(undefined, "open");
  return fillsHole || testing.every((one) => grants.has(one))
    ? [none, ...options]
    : [...options, none];
}

function extended({ given, live }: Choice, { key, value, rulesOut, mark }: Option): Choice {
  const left = [...live].filter((one) => typeof one === "string" || !rulesOut.has(one));
  return {
    given: value === undefined ? given : new Map([...given, [key, value]]),
    live: new Set(mark === undefined ? left : [...left, mark]),
  };
}

/** A call that meets fewer clauses is allowed wherever one that meets more is. */
function least(choices: readonly Choice[]): Choice[] {
  const isWithin = (a: Choice, b: Choice) => [...a.live].every((one) => b.live.has(one));
  let kept: Choice[] = [];
  for (const choice of choices) {
    if (kept.length > MAX_MODES || kept.some((one) => isWithin(one, choice))) continue;
    kept = [...kept.filter((one) => !isWithin(choice, one)), choice];
  }
  return kept;
}

function modeOf(tool: Tool, { given, live }: Choice): Tool {
  const left = (clauses: readonly Clause[]) =>
    clauses.filter((clause) => !isConditional(clause) || live.has(clause));
  const { reads, writes, readers, vouches } = tool.manifest;
  const clauses = { reads: left(reads), writes: left(writes) };
  const manifest = { ...tool.manifest, ...clauses, readers: left(readers), vouches: left(vouches) };
  return { ...tool, manifest, writes: left(tool.writes), given };
}

/** For each conditional clause, its rival's included, the calls that meet it and as few others as can be. */
export function modesOf(model: Sampler, tool: Tool): Tool[] {
  const manifests = [tool.manifest, ...(tool.rival ? [tool.rival] : [])];
  const clauses = manifests.flatMap(clausesOf).filter(isConditional);
  if (clauses.length === 0) return [tool];
  const keys = new Set(clauses.flatMap(({ when = [] }) => when.map(({ field }) => keyOf(field))));
  const fields = [...keys].map((key) => optionsFor(model, tool, manifests, key));
  const { reads, readers } = tool.manifest;
  // Readers count only for what the same call reads.
  const pairs = readers
    .filter(isConditional)
    .flatMap((reader) => reads.filter(isConditional).map((read) => [reader, read]));
  const choices = [[], ...clauses.map((clause) => [clause]), ...pairs].flatMap((wanted) => {
    let found: Choice[] = [{ given: new Map(), live: new Set(clauses) }];
    const hopeful: Choice[] = [];
    for (const options of fields) {
      const fitting = options.filter(({ rulesOut }) => !wanted.some((one) => rulesOut.has(one)));
      found = least(found.flatMap((choice) => fitting.map((one) => extended(choice, one))));
      // With too many to try, assume that every other clause can be avoided. No assertion then
      // holds for want of a search, and a replay still has to confirm each flow.
      if (found.length > MAX_MODES) hopeful[0] = { given: new Map(), live: new Set(wanted) };
    }
    return [...found, ...hopeful];
  });
  const idOf = ({ given, live }: Choice) =>
    JSON.stringify([[...given], clauses.map((clause) => live.has(clause))]);
  return [...new Map(choices.map((one) => [idOf(one), one])).values()].map((one) =>
    modeOf(tool, one),
  );
}
