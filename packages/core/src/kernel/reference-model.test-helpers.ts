// The rule, by brute force over a small world, sharing no code with the engine. A pattern is the
// set of names that it matches, and a value's label is the list of rules that fed it.

const words = ["a", "b", "z"];
const scopes = words.flatMap((x) => [x, ...words.flatMap((y) => [`${x}/${y}`, `${x}/${y}/z`])]);
// The empty scope tells "doc:*" from "doc:*/**".
const world = [
  "display",
  ...["doc", "memory", "out"].flatMap((kind) => ["", ...scopes].map((scope) => `${kind}:${scope}`)),
];

const matched = new Map();

export function namesIn(pattern) {
  if (!matched.has(pattern)) matched.set(pattern, match(pattern));
  return matched.get(pattern);
}

function match(pattern) {
  if (pattern === "*") return world;
  if (/^\w+:\*$/.test(pattern))
    return world.filter((name) => name.startsWith(pattern.slice(0, -1)));
  const source = pattern.replace("/**", "(/.+)?").replaceAll("*", "[^/]+");
  return world.filter((name) => new RegExp(`^${source}$`).test(name));
}

const within = (inner, outer) => namesIn(inner).every((name) => namesIn(outer).includes(name));
const overlap = (a, b) => namesIn(a).some((name) => namesIn(b).includes(name));
const DEFAULT = { allow: ["display"], ask: [], except: [] };
export const RELEASED = { allow: ["display", "out:a/**"], ask: [], except: [] };

/** The budgets that apply to an origin or a region. */
export function rulesOn(sources, origin) {
  const keys = Object.keys(sources).filter((key) => key !== "prompt" && overlap(key, origin));
  const covering = keys.filter((key) => within(origin, key));
  const standing = keys.filter(
    (key) => !covering.some((inner) => within(inner, key) && !within(key, inner)),
  );
  return [...standing.map((key) => sources[key]), ...(covering.length > 0 ? [] : [DEFAULT])];
}

export function verdictOn({ budget, origin, readers = [] }, to, { named, known }) {
  const bound = {
    $origin: origin.includes("*") ? [] : [origin],
    "out:$named": named,
    "out:$known": known,
    "out:$readers": readers,
  };
  const has = (pattern) => (bound[pattern] ? bound[pattern].includes(to) : within(to, pattern));
  const clear = (except) => !except.some((pattern) => overlap(pattern, to));
  if (budget.allow.some(has) && clear(budget.except)) return "allow";
  const asks = (pattern) =>
    has(pattern) && clear(budget.except.filter((taken) => !within(pattern, taken)));
  return budget.ask.some(asks) ? "ask" : "deny";
}

export function referenceModel(sources) {
  const labels = [];
  const conversations = new Map();
  const start = () => ({
    seen: sources.prompt ? [{ budget: sources.prompt, origin: "prompt" }] : [],
    values: [],
    named: [],
    known: [],
  });

  function labelsOn(origin) {
    const above = (key) => origin.startsWith(`${key}/`) || origin === key;
    const beneath = (key) => origin.endsWith("/**") && key.startsWith(origin.slice(0, -2));
    return labels.filter(({ key }) => above(key) || beneath(key)).map(({ rule }) => rule);
  }

  /** A step reads `from`, writes `to`, and may carry the sealed value numbered `value`. */
  function step({ conversation, from, to, value, readers, says, vouches, mode }) {
    const state = conversations.get(conversation) ?? start();
    conversations.set(conversation, state);
    if (says) state.named.push(says);
    const judge = (rule, place) => verdictOn(rule, place, rule.frozen ?? state);
    const shows = (rule) => rule.origin === "prompt" || judge(rule, "display") === "allow";
    const carried = state.values[value] ?? [];
    const sealedIn = state.values[value] !== undefined;
    if (mode === "reveal") {
      if (!sealedIn || !carried.every(shows)) return { verdict: "deny" };
      state.seen.push(...carried);
      return { verdict: "allow", shown: true };
    }

    const read = from
      ? [
          ...rulesOn(sources, from).map((budget) => ({ budget, origin: from, readers })),
          ...labelsOn(from),
        ]
      : [];
    const released = (rule) =>
      mode === "release" && rule.origin !== "prompt" && within(rule.origin, "doc:a/**");
    const sent = from === to && !from?.includes("*") ? [] : read;
    const feeding = [...state.seen, ...sent, ...carried];
    const verdicts = to ? feeding.map((rule) => judge(rule, to)) : [];
    const barred = read.some((rule) => !shows(rule) && !rule.budget.seal && !released(rule));
    if (barred || (mode === "isolate" && !carried.every(shows)) || verdicts.includes("deny"))
      return { verdict: "deny" };
    if (verdicts.includes("ask")) return { verdict: "ask" };

    if (to?.startsWith("memory:")) {
      const frozen = { named: [], known: [...state.known] };
      labels.push(...feeding.map((rule) => ({ key: to, rule: { frozen, ...rule } })));
    }
    const brought = [...(from ? [...read, ...labelsOn(from)] : []), ...carried];
    const wider = brought.some(released) ? [{ budget: RELEASED, origin: "released" }] : [];
    const label = [...brought.filter((rule) => !released(rule)), ...wider];
    const restricts = (rule) => !released(rule) && judge(rule, "*") !== "allow";
    const enclosed = mode === "release" ? carried.some(restricts) : sealedIn || mode === "isolate";
    const sealed = enclosed || label.some((rule) => rule.budget.seal);
    if (sealed) state.values.push(label);
    else state.seen.push(...label);
    if (!sealed && vouches) state.known.push(vouches);
    return { verdict: "allow", shown: !sealed };
  }
  return step;
}
