// The kernel's inputs, built from a policy's notation without a policy or a store.
import { Budget } from "../budget/budget.ts";
import { Restriction } from "../budget/restriction.ts";
import { ANY_SEGMENT } from "../scope/glob.ts";
import { EVERYTHING, Region } from "../scope/region.ts";
import { restrictedBy } from "./facts.ts";
import { allowing, exceptionsToAsk, kindOf, scopeOf } from "./small-world.test-helpers.ts";
import { fold, State } from "./state.ts";

export function region(text) {
  if (text === "*") return EVERYTHING;
  if (!text.includes(":")) return new Region(text, []);
  if (scopeOf(text) === "*") return Region.whole(kindOf(text));
  const segment = (part) => (part === "**" ? null : part === "*" ? ANY_SEGMENT : part);
  return new Region(kindOf(text), scopeOf(text).split("/").map(segment));
}

/** From a list of patterns, or the long form. */
export function budget(input) {
  const spec = Array.isArray(input) ? allowing(...input) : { ...allowing(), ...input };
  const grant = (pattern, except) => ({
    region: region(pattern.replace(/\$\w+/, "*")),
    bound: /\$(\w+)/.exec(pattern)?.[1],
    except: except.map(region),
  });
  return new Budget(
    spec.allow.map((pattern) => grant(pattern, spec.except)),
    spec.ask.map((pattern) => grant(pattern, exceptionsToAsk(spec, pattern))),
    spec.seal,
  );
}

export function source(origin, allowed = ["display"], fields = {}) {
  const { key = origin, type = "source", readers = [], marks } = fields;
  return new Restriction({
    type,
    origin: region(origin),
    rule: { key },
    budget: budget(allowed),
    readers: readers.map(region),
    marks,
  });
}

const place = (text) => ({ region: region(text), aliases: [], written: scopeOf(text) });
const isStorage = (text) => kindOf(text) === "memory";

export function write(text, fields = {}) {
  return { ...place(text), isStorage: isStorage(text), foldsCase: false, ...fields };
}

export function read(text, restrictions, fields = {}) {
  const storage = isStorage(text) ? [place(text)] : [];
  return { place: place(text), restrictions, storage, isGuess: false, ...fields };
}

/** A conversation with these facts. A bare restriction stands for the fact that it was read. */
export function stateOf(facts = [], prompt = [], writer = "one") {
  const widen = (one, merged) =>
    one.with({ origin: region(one.rule.key), among: [], marks: { merged } });
  const asFact = (one) => (one instanceof Restriction ? restrictedBy(one) : one);
  return fold(new State({ prompt, writer, widen }), facts.map(asFact));
}

export function plannedCall({ context }, fields = {}) {
  const { carried = [] } = fields;
  return { context, writes: [], reads: [], carried, hasSealed: "carried" in fields, ...fields };
}

export function plannedResult(call, fields = {}) {
  return {
    call,
    callId: undefined,
    origins: call.reads.flatMap(({ restrictions }) => restrictions),
    namesOrigins: false,
    ceiling: [],
    child: undefined,
    fitsOutput: false,
    vouched: [],
    ...fields,
  };
}

export const originsOf = (restrictions) => restrictions.map(({ origin }) => origin.text);
