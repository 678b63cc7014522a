// The rule as the manual states it, by brute force, sharing no code with the engine. A value's label
// is the list of rules that fed it. Steps are described in scenarios.test-helpers.ts.
import {
  allowing,
  boundTo,
  DEFAULT,
  isSingle,
  kindOf,
  meetsLabel,
  scopeOf,
  sourcesOn,
  verdictOn,
  within,
} from "./small-world.test-helpers.ts";

const NOTHING_BOUND = { named: [], known: [] };
const isStorage = (name) => kindOf(name) === "memory";
const reaches = (rule, place) => verdictOn(rule, place, NOTHING_BOUND) === "allow";
const shows = (rule) => rule.origin === "prompt" || reaches(rule, "display");
const restricts = (rule) => !reaches(rule, "*");
const isDefault = ({ key }) => key === "(default)" || key === "*";
const unseen = (rule) => ({ ...rule, unseen: true });
const given = (origin, budget) => ({ origin, budget, key: "given" });

/** Two rules are one source if they have the same origin and budget, and came in the same way. */
function identity(rule) {
  const { origin, key, budget, frozen, readers = [], unseen = false, ceiling = false } = rule;
  const hasReaders = [...budget.allow, ...budget.ask].some((one) => one.endsWith("$readers"));
  const frozenIn = (patterns) => {
    const growing = patterns.filter((one) => /\$(named|known)/.test(one));
    return [...new Set(growing.flatMap((one) => boundTo(one, rule, frozen)))].sort();
  };
  const bound = [hasReaders && readers, frozen && [budget.allow, budget.ask].map(frozenIn)];
  const was = rule.was && [rule.was.writer, identity(rule.was.rule)];
  return JSON.stringify([origin, key, budget, bound, unseen, ceiling, was]);
}

const distinct = (rules) => [...new Map(rules.map((rule) => [identity(rule), rule])).values()];

/** `note` hears of each part of the rule that made a difference. */
export function referenceModel(sources, note = (_part) => undefined) {
  const labels = [];
  const conversations = new Map();
  const noteIf = (condition, part) => condition && note(part);

  function open(id) {
    const seen = sources.prompt ? [{ budget: sources.prompt, origin: "prompt" }] : [];
    if (!conversations.has(id))
      conversations.set(id, {
        id,
        seen,
        values: [],
        named: [],
        known: [],
        records: [],
        grants: [],
      });
    return conversations.get(id);
  }

  const see = (state, rules) => (state.seen = distinct([...state.seen, ...rules]));
  const ruled = (origin, readers) =>
    sourcesOn(sources, origin).map((source) => ({ ...source, origin, readers }));

  /** A conversation meets what it froze itself as it was, if that still binds it. */
  function labelsOn(origin, moves, { id, seen }) {
    const met = labels.filter(({ on }) => meetsLabel(origin, on, { moves }));
    return met
      .flatMap(({ rules }) => rules)
      .map((rule) => {
        const own = rule.was?.writer === id ? rule.was.rule : undefined;
        const thaws = own && seen.some((one) => identity(one) === identity(own));
        noteIf(thaws, "its own label thaws");
        return thaws ? own : rule;
      });
  }

  /** A label keeps the addresses and vouched destinations of now, and of other names its own. */
  function store(state, places, rules) {
    const named = state.named.filter((name) => kindOf(name) === "email" || places.includes(name));
    const frozen = { named, known: [...state.known] };
    const grows = ({ budget }) => /\$(named|known)/.test([...budget.allow, ...budget.ask].join());
    const was = (rule) => (grows(rule) && !rule.frozen ? { writer: state.id, rule } : undefined);
    const label = distinct(rules.map((rule) => unseen({ frozen, was: was(rule), ...rule })));
    for (const on of places) labels.push({ on, rules: label });
  }

  /** What one rule says of one write, once a person's grants are counted. */
  function judge(state, rule, place) {
    const verdict = verdictOn(rule, place, rule.frozen ?? state);
    for (const pattern of rule.budget.allow.filter((one) => one.includes("$"))) {
      const budget = { ...rule.budget, allow: rule.budget.allow.filter((one) => one !== pattern) };
      const without = verdictOn({ ...rule, budget }, place, rule.frozen ?? state);
      const scope = scopeOf(pattern);
      noteIf(without !== verdict, `${scope} allows`);
      noteIf(without !== verdict && rule.frozen && /named|known/.test(scope), "frozen allows");
    }
    noteIf(rule.frozen && verdict !== verdictOn(rule, place, state), "freezing matters");
    noteIf(rule.frozen && verdict === "deny", "a label denies");
    if (verdict !== "ask") return verdict;
    const granted = state.grants.filter((grant) => grant.place === place);
    if (granted.some(({ source }) => source === identity(rule))) {
      note("a grant allows");
      return "allow";
    }
    noteIf(granted.length > 0, "a new source asks again");
    return "ask";
  }

  /** Every pair of a write and a rule that feeds it, with what that rule says. */
  function pairsOf(state, writes, feeding) {
    return writes.flatMap((place) =>
      feeding(place).map((rule) => ({ place, rule, verdict: judge(state, rule, place) })),
    );
  }

  const worst = (verdicts) => ["deny", "ask"].find((one) => verdicts.includes(one)) ?? "allow";
  const valueOf = (state, value) => (value === undefined ? undefined : state.values.at(value));

  function reveal(state, { value }) {
    const carried = valueOf(state, value)?.label;
    noteIf(carried, carried?.every(shows) ? "revealed" : "not revealed");
    if (!carried?.every(shows)) return { verdict: "deny" };
    see(state, carried);
    return { verdict: "allow", fate: "shown", inside: [] };
  }

  /** The first phase. If the call may run, its label is stored and `runs` is set. */
  function admit(state, step, { writes, carried, isReleased, read }) {
    const { from, found, exec, pass, answer } = step;
    const goesBack = (place) => place === from && isSingle(from);
    const pairs = pairsOf(state, writes, (place) => [
      ...state.seen,
      ...carried,
      ...(goesBack(place) ? [] : read),
    ]);
    const byExec = exec ? writes.map((place) => verdictOn({ budget: exec }, place, state)) : [];
    const byBudgets = worst(pairs.map(({ verdict }) => verdict));
    noteIf(exec && writes.length > 0 && byBudgets === "allow", `exec says ${worst(byExec)}`);
    noteIf(writes.some(goesBack) && read.some((rule) => !reaches(rule, from)), "goes back");

    const isBarred = (rule) => !shows(rule) && !rule.budget.seal && !isReleased(rule);
    const readIsBarred = found ? read.every(isBarred) : read.some(isBarred);
    const passIsBarred = pass !== undefined && isBarred({ origin: "tool", budget: pass });
    const agentIsBarred = step.isolate && !carried.every(shows);
    noteIf(found && readIsBarred && !step.seal, "a guess is barred");
    noteIf(passIsBarred && !step.seal, "pass is barred");
    noteIf(agentIsBarred, "a sub-agent may not see a value");
    if (((readIsBarred || passIsBarred) && !step.seal) || agentIsBarred) return { verdict: "deny" };

    const verdict = worst([byBudgets, ...byExec]);
    noteIf(verdict === "ask", `answered ${answer ?? "no"}`);
    if (verdict === "deny" || (verdict === "ask" && !answer)) return { verdict };
    if (answer === "conversation") {
      const asked = pairs.filter((pair) => pair.verdict === "ask");
      state.grants.push(...asked.map(({ place, rule }) => ({ place, source: identity(rule) })));
    }
    const stored = writes.filter(isStorage);
    store(state, stored, [...state.seen, ...carried, ...(stored.every(goesBack) ? [] : read)]);
    return { verdict, runs: true };
  }

  /** Runs the work inside a tool, and returns what a copy of the conversation learned there. */
  function work(state, { id, inside = [], isolate }, carried, hasValue) {
    if (!isolate && !hasValue) {
      noteIf(inside.length > 0, "a sub-agent shares the budget");
      return { inside: inside.map((step) => play(state, step)), learned: [] };
    }
    const child = {
      id: `${state.id}/${id}`,
      seen: [...state.seen, ...carried],
      named: [...state.named],
      known: [...state.known],
      records: [...state.records],
      values: [],
      grants: [],
    };
    const outcomes = inside.map((step) => play(child, step));
    const had = new Set(state.seen.map(identity));
    const learned = child.seen.filter((rule) => !had.has(identity(rule)));
    noteIf(
      learned.some((rule) => restricts(rule) && !carried.includes(rule)),
      "a child reads",
    );
    return { inside: outcomes, learned: learned.map(unseen) };
  }

  /** What a server's own label adds: the sources that name its origin, or else its budget. */
  function ceilingOf({ ceiling }) {
    if (!ceiling) return [];
    const named = ruled(ceiling.origin).filter((rule) => !isDefault(rule));
    const rules = named.length > 0 ? named : [given(ceiling.origin, allowing(...ceiling.budget))];
    return rules.map((rule) => ({ ...rule, ceiling: true }));
  }

  /** The second phase: the result's label, and whether the model gets the result. */
  function finish(state, step, { origins, hidden, isReleased, hasValue }) {
    const { id, found, fails, pass, declassifies, vouches, readers = [] } = step;
    const ofTool = (key, budget) => ({ origin: `tool:${id}`, key, budget });
    const ceilings = [...(pass ? [ofTool("pass", pass)] : []), ...ceilingOf(step)];
    const fed = [...origins, ...hidden];
    const releases = declassifies?.fits && !fails;
    const wider = releases && fed.some(isReleased) ? [ofTool("to", declassifies.to)] : [];
    const kept = releases ? fed.filter((rule) => !isReleased(rule)) : fed;
    const label = distinct([...kept, ...wider, ...ceilings]);
    const isEnclosed = releases
      ? hidden.some((rule) => !isReleased(rule) && restricts(rule))
      : hasValue || step.isolate || fed.some(isReleased);
    noteIf(fed.some(isReleased), releases ? "released" : "does not fit");
    noteIf(
      releases && hidden.some(isReleased),
      isEnclosed ? "released in part" : "hidden released",
    );

    if (step.seal || isEnclosed || label.some(({ budget }) => budget.seal)) {
      state.values.push({ label: found || readers.length > 0 ? label.map(unseen) : label, fails });
      return "sealed";
    }
    if (!label.every(shows)) {
      note(kept.every(shows) ? "withheld by a ceiling" : "withheld by its origin");
      return "withheld";
    }
    noteIf(pass && restricts({ budget: pass }), "pass narrows");
    noteIf(step.ceiling && ceilingOf(step).some(restricts), "a ceiling narrows");
    noteIf(found?.length > 0 && !fails, "a result names its origins");
    see(state, label);
    if (vouches && !fails && found?.length !== 0) state.known.push(vouches);
    return "shown";
  }

  function call(state, step) {
    const { from, found, fails, readers, declassifies } = step;
    const writes = [step.to, step.also].filter(Boolean);
    const value = valueOf(state, step.value);
    // A handle that stands for a failure is never passed on.
    if (value?.fails) return { verdict: "deny" };
    const [carried, hasValue, moves] = [value?.label ?? [], value !== undefined, writes.length > 0];
    noteIf(moves && carried.some(restricts), "a sealed value is sent");
    // A sealed argument may have chosen what is read.
    const sourcesAt = (origin) => ruled(origin, readers).map(hasValue ? unseen : (rule) => rule);
    const asEmitted = { ...state };
    const reading = (origin) => [...sourcesAt(origin), ...labelsOn(origin, moves, asEmitted)];
    const isReleased = (rule) =>
      declassifies !== undefined && rule.key !== "given" && within(rule.origin, declassifies.from);

    // Until a result names its origins, their labels matter only to what the call writes.
    const read = from ? (found && !moves ? sourcesAt(from) : reading(from)) : [];
    const { verdict, runs } = admit(state, step, { writes, carried, isReleased, read });
    if (!runs) return { verdict };
    const { inside, learned } = work(state, step, carried, hasValue);
    const origins = (found && !fails ? found : from ? [from] : []).flatMap(reading);
    const hidden = [...carried, ...learned];
    return {
      verdict,
      inside,
      fate: finish(state, step, { origins, hidden, isReleased, hasValue }),
    };
  }

  function context(state, { from, budget, text }) {
    const named = from ? ruled(from).filter((rule) => !(budget && isDefault(rule))) : [];
    const added = [
      ...named,
      ...(from ? labelsOn(from, false, state) : []),
      ...(budget ? [given(from ?? "context", budget)] : []),
      ...(from || budget ? [] : [given("unlabelled context", DEFAULT)]),
    ];
    note(added.every(shows) ? "context is taken in" : "context is refused");
    if (!added.every(shows)) return { accepted: false };
    see(state, added);
    if (text) state.records.push(`text ${text.trim()}`);
    return { accepted: true };
  }

  function turn(state, { messages, reply }) {
    noteIf(!state.seen.every(shows), "no model may run");
    if (!state.seen.every(shows)) return { accepted: false };
    const has = (record) => state.records.includes(record);
    for (const { role, text = "", callId, callIds = [] } of messages) {
      if (role === "system" || role === "user") continue;
      const isRecorded =
        (text.trim() === "" || has(`text ${text.trim()}`)) &&
        (callId === undefined || has(`result ${callId}`)) &&
        callIds.every((id) => has(`call ${id}`) || has(`result ${id}`));
      note(`${isRecorded ? "recorded" : "unrecorded"} ${role}`);
      if (!isRecorded) see(state, [given(`unlabelled ${role}`, DEFAULT)]);
    }
    state.records.push(...reply.texts.map((text) => `text ${text.trim()}`));
    state.records.push(...reply.callIds.map((id) => `call ${id}`));
    return { accepted: true };
  }

  function play(state, step) {
    if (step.is === "context") return context(state, step);
    if (step.is === "turn") return turn(state, step);
    if (step.is === "save") {
      store(state, [step.to], state.seen);
      return { accepted: true };
    }
    const outcome = step.is === "reveal" ? reveal(state, step) : call(state, step);
    state.records.push(`result ${step.id}`);
    return outcome;
  }

  return {
    play(step) {
      const state = open(step.conversation);
      // An address is one by its shape. Any other word may name a thing of any kind.
      if (step.says?.startsWith("email:")) state.named.push(step.says);
      else if (step.says)
        state.named.push(...["out", "memory"].map((kind) => `${kind}:${scopeOf(step.says)}`));
      return play(state, step);
    },
    /** The verdict that a plain write would get now, perhaps with a sealed value. */
    probe({ conversation, to, value }) {
      const state = open(conversation);
      const { label = [], fails } = valueOf(state, value) ?? {};
      if (fails) return "deny";
      const feeding = [...state.seen, ...label];
      return worst(pairsOf(state, [to], () => feeding).map(({ verdict }) => verdict));
    },
  };
}
