// Generated policies, and steps to play under them. Each step `is` one of:
//
//   call     Reads `from`, or those of its names that the result says it `found`. Writes `to` and
//            `also`. May carry the sealed `value` at that index. `answer` is what a person would
//            say, and `inside` what the tool does meanwhile. The result may carry a `ceiling`, and
//            is an error if the tool `fails`. The caller may `seal` it. The rest is the manifest.
//   reveal   Shows a sealed `value` to the model.
//   context  Labels a `text` that is `from` an origin, or has a `budget`.
//   turn     Sends `messages` to the model, and records its `reply`.
//   save     Labels the storage `to` with the conversation's budget.
//
// Before a step, the user of its `conversation` `says` a destination.
import fc from "fast-check";
import { allowing, kindOf } from "./small-world.test-helpers.ts";

const oneOf = fc.constantFrom;
const few = (arbitrary, maxLength) => fc.array(arbitrary, { maxLength });
const weighted = (...pairs) =>
  fc.oneof(...pairs.map(([weight, arbitrary]) => ({ weight, arbitrary })));
/** Present once in so many times. */
const onceIn = (times, arbitrary) => weighted([times - 1, fc.constant(undefined)], [1, arbitrary]);

// Few names, so that steps often meet what earlier ones left.
const OUT = ["out:a", "out:a/b", "email:a@x.test", "email:b@x.test"];
const MEMORY = ["memory:a", "memory:a/b", "memory:b"];
const DOCS = ["doc:a", "doc:a/b", "doc:b"];
export const PLACES = [...OUT, ...MEMORY, "doc:a", "out:a/**"];

const outside = oneOf(...OUT);
const storage = oneOf(...MEMORY);
const place = weighted([5, outside], [4, storage], [1, oneOf("doc:a", "out:a/**")]);
const origin = weighted([6, oneOf(...DOCS)], [4, storage], [1, oneOf("doc:a/**", "memory:a/**")]);

const pattern = oneOf("*", "out:*", "out:a/**", "out:a/*", "email:*", "email:a@x.test", "doc:*");
const boundScope = oneOf(
  "$origin",
  "memory:$named",
  ...["out", "email"].flatMap((kind) => ["named", "known", "readers"].map((s) => `${kind}:$${s}`)),
);
const budget = fc
  .record({
    view: weighted(
      [10, oneOf({ display: ["display"], seal: false })],
      [2, oneOf({ display: ["display"], seal: true })],
      [2, oneOf({ display: [], seal: true })],
      [2, oneOf({ display: [], seal: false })],
    ),
    stores: oneOf(["memory:*"], ["memory:*"], []),
    allow: few(weighted([1, pattern], [2, boundScope]), 4),
    ask: few(weighted([1, oneOf("*")], [3, pattern], [1, boundScope]), 2),
    except: onceIn(4, oneOf(["out:a/b"], ["out:a/**"], ["email:*"], ["memory:b"])),
  })
  .map(({ view: { display, seal }, stores, allow, ask, except = [] }) => ({
    allow: [...display, ...stores, ...allow],
    ask,
    except,
    seal,
  }));
const budgetOrAll = weighted([4, budget], [1, fc.constant(allowing("*"))]);
const unsealed = budgetOrAll.map((one) => ({ ...one, seal: false }));

const sources = fc
  .tuple(
    budgetOrAll,
    fc.oneof(budget, fc.constant(allowing("*"))),
    fc.dictionary(oneOf("doc:a", "doc:a/**", "doc:*/b", "doc:b", "memory:b"), budgetOrAll, {
      maxKeys: 3,
    }),
    oneOf("doc:*", "doc:*", "*", "doc:a/*"),
    onceIn(
      5,
      oneOf(
        { allow: ["*"], ask: ["out:a/b"], except: ["out:a/**"] },
        allowing("out:*", "memory:*", "email:$named"),
      ),
    ),
  )
  .map(([widest, memory, rules, key, prompt]) => ({
    [key]: widest,
    "memory:*": memory,
    ...rules,
    ...(prompt && { prompt }),
  }));

const reads = weighted(
  [2, fc.constant({})],
  [6, fc.record({ from: origin })],
  [1, fc.record({ from: oneOf("doc:*"), found: few(oneOf(...DOCS), 2) })],
  [1, fc.record({ from: oneOf("doc:*"), found: fc.tuple(oneOf(...DOCS)) })],
  [1, fc.record({ from: oneOf("memory:*"), found: few(storage, 2) })],
);
const declassifies = fc.record({
  from: oneOf("doc:*", "doc:*", "doc:a/**", "memory:*"),
  to: budgetOrAll,
  fits: oneOf(true, true, false),
});
const ceiling = fc.record({
  origin: oneOf("doc:a/b", "doc:b", "out:a"),
  budget: oneOf([], ["display"], ["display", "out:*", "memory:*"], ["*"]),
});

function callWith(fields) {
  const call = fc.record({
    to: onceIn(2, place),
    also: onceIn(8, place),
    value: onceIn(4, oneOf(-1, -1, 0)),
    readers: few(outside, 2),
    vouches: onceIn(2, outside),
    answer: oneOf(undefined, "once", "conversation", "conversation"),
    exec: onceIn(6, budget),
    pass: onceIn(8, budget),
    ceiling: onceIn(8, ceiling),
    declassifies: onceIn(6, declassifies),
    seal: onceIn(16, oneOf(true)),
    fails: onceIn(12, oneOf(true)),
    ...fields,
  });
  return fc.tuple(reads, call).map(([read, rest]) => ({ is: "call", ...read, ...rest }));
}

const text = oneOf("One.", " One.\n", "Two.");
const callId = oneOf("s0", "s1", "s2");
const message = fc.oneof(
  oneOf({ role: "system" }, { role: "user", text: "Go on." }),
  fc.record({ role: oneOf("tool"), callId }),
  fc.record({ role: oneOf("summary"), text }),
  fc.record({
    role: oneOf("assistant"),
    text: onceIn(2, fc.oneof(text, oneOf(" "))),
    callIds: onceIn(2, few(callId, 2)),
  }),
);
const reply = fc.record({ texts: few(text, 2), callIds: few(callId, 2) });
const turn = fc.record({ is: oneOf("turn"), messages: few(message, 2), reply });
const others = [
  [2, fc.record({ is: oneOf("reveal"), value: oneOf(-1, -1, 0) })],
  [
    2,
    fc.record({
      is: oneOf("context"),
      from: weighted([4, origin], [1, fc.constant(undefined)]),
      budget: onceIn(3, unsealed),
      text: onceIn(2, text),
    }),
  ],
  [2, turn],
  [1, fc.record({ is: oneOf("save"), to: storage })],
];

const inside = fc.array(weighted([12, callWith({})], [4, turn], ...others), {
  minLength: 1,
  maxLength: 3,
});
const agent = callWith({
  inside,
  isolate: fc.boolean(),
  value: onceIn(2, oneOf(-1)),
  declassifies: onceIn(2, declassifies),
})
  // Work that writes storage would wait for the call around it, if that is reading storage.
  .map((call) =>
    kindOf(call.from ?? "") === "memory" ? { ...call, from: undefined, found: undefined } : call,
  );
const step = fc.tuple(
  fc.record({ conversation: oneOf("x", "x", "y"), says: onceIn(2, oneOf(...OUT, "out:b")) }),
  weighted([12, callWith({})], [4, agent], ...others),
);

function numbered(steps, prefix) {
  return steps.map((one, at) => {
    const id = `${prefix}${at}`;
    return { ...one, id, inside: numbered(one.inside ?? [], `${id}_`) };
  });
}

export const scenarios = fc.record({
  sources,
  steps: fc.array(step, { minLength: 4, maxLength: 14, size: "max" }).map((pairs) =>
    numbered(
      pairs.map(([who, what]) => ({ ...who, ...what })),
      "s",
    ),
  ),
});
