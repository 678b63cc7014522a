// Patterns, sources and budgets by brute force over a small world, sharing no code with the engine.
// A pattern is the set of names that it matches.

const words = ["a", "b", "z"];
const scopes = words.flatMap((x) => [x, ...words.flatMap((y) => [`${x}/${y}`, `${x}/${y}/z`])]);
// The empty scope tells "doc:*" from "doc:*/**".
const world = [
  "display",
  ...["doc", "memory", "out"].flatMap((kind) => ["", ...scopes].map((scope) => `${kind}:${scope}`)),
  ...words.map((word) => `email:${word}@x.test`),
];

function remembered(work) {
  const answers = new Map();
  return (...texts) => {
    const key = texts.join(" ");
    if (!answers.has(key)) answers.set(key, work(...texts));
    return answers.get(key);
  };
}

export const namesIn = remembered((pattern) => {
  if (pattern === "*") return world;
  if (/^\w+:\*$/.test(pattern))
    return world.filter((name) => name.startsWith(pattern.slice(0, -1)));
  const source = pattern.replace("/**", "(/.+)?").replaceAll("*", "[^/]+");
  return world.filter((name) => new RegExp(`^${source}$`).test(name));
});

/** What is not of this world, such as the prompt or a tool, lies within nothing. */
export const within = remembered(
  (inner, outer) =>
    namesIn(inner).length > 0 && namesIn(inner).every((name) => namesIn(outer).includes(name)),
);
const overlap = remembered((a, b) => namesIn(a).some((name) => namesIn(b).includes(name)));

export const kindOf = (name) => name.split(":")[0];
export const scopeOf = (name) => name.slice(name.indexOf(":") + 1);
export const isSingle = (name) => !name.includes("*");
export const allowing = (...allow) => ({ allow, ask: [], except: [] });

export const DEFAULT = allowing("display");

/** The sources that apply to an origin or a region, each as its key and its budget. */
export function sourcesOn(sources, origin) {
  const keys = Object.keys(sources).filter((key) => key !== "prompt" && overlap(key, origin));
  const covering = keys.filter((key) => within(origin, key));
  const standing = keys.filter(
    (key) => !covering.some((inner) => within(inner, key) && !within(key, inner)),
  );
  return [
    ...standing.map((key) => ({ key, budget: sources[key] })),
    ...(covering.length > 0 ? [] : [{ key: "(default)", budget: DEFAULT }]),
  ];
}

export const rulesOn = (sources, origin) => sourcesOn(sources, origin).map(({ budget }) => budget);

/** Whether a read meets a label. A tool that also writes may move all that is beneath its origin. */
export function meetsLabel(origin, labelled, { moves }) {
  if (origin === labelled || origin.startsWith(`${labelled}/`)) return true;
  return isSingle(origin) ? moves && labelled.startsWith(`${origin}/`) : within(labelled, origin);
}

/** The exceptions that hold for a pattern under `ask`: not those that it lies inside. */
export function exceptionsToAsk({ except }, pattern) {
  return except.filter((taken) => !within(pattern.replace(/\$\w+/, "*"), taken));
}

/** The destinations that a bound scope stands for. */
export function boundTo(pattern, { origin = "*", readers = [] }, { named, known }) {
  if (pattern === "$origin") return isSingle(origin) ? [origin] : [];
  const names = { $named: named, $known: known, $readers: readers }[scopeOf(pattern)];
  return names.filter((name) => name && kindOf(name) === kindOf(pattern));
}

export function verdictOn(rule, to, bound) {
  const { budget } = rule;
  const has = (pattern) =>
    pattern.includes("$") ? boundTo(pattern, rule, bound).includes(to) : within(to, pattern);
  const clear = (except) => !except.some((pattern) => overlap(pattern, to));
  if (budget.allow.some(has) && clear(budget.except)) return "allow";
  const asks = (pattern) => has(pattern) && clear(exceptionsToAsk(budget, pattern));
  return budget.ask.some(asks) ? "ask" : "deny";
}
