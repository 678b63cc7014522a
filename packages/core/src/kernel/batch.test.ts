import { describe, expect, test } from "vitest";
import { limits } from "../limits.ts";
import { freeze, thaw, withoutWider } from "./bound.ts";
import { grantsFor } from "./facts.ts";
import { toKeep } from "./narrow.ts";
import { budget, originsOf, region, source, stateOf, write } from "./inputs.test-helpers.ts";
import { batched } from "./batch.ts";
import { mayRelease } from "./show.ts";

const CAP = limits.originsPerRule;
const { widen } = stateOf().terms;
const many = (count, fields, allowed = ["display"]) =>
  Array.from({ length: count }, (_, n) =>
    source(`doc:a/${n}`, allowed, { key: "doc:a/*", ...fields }),
  );
const shape = (all) => all.map(({ origin, among }) => [origin.text, among.length]);

describe.each([
  ["a list", (all) => batched(widen, all)],
  ["a conversation", (all) => stateOf(all).context.restrictions],
])("in %s", (_, batch) => {
  test("few origins stay apart", () => {
    const few = [...many(CAP), source("db:a")];
    expect(batch(few)).toEqual(few);
  });

  test("many become one restriction that lists them, whatever their order", () => {
    const all = many(CAP + 1);
    expect(shape(batch(all))).toEqual([["doc:a/*", CAP + 1]]);
    expect(batch(all)[0].among.map(({ text }) => text)).toEqual(originsOf(all).sort());
    expect(batch(all.toReversed())[0].id).toBe(batch(all)[0].id);
  });

  test("a batch's region holds an origin that is wider than its rule", () => {
    const wide = source("doc:**", ["display"], { key: "doc:a/*" });
    expect(shape(batch([...many(CAP), wide]))).toEqual([["doc:*", CAP + 1]]);
  });

  test.each([
    ["budget", many(1, {}, ["display", "out:*"])],
    ["rule", many(1, { key: "doc:*" })],
    ["mark", many(1, { marks: { unseen: true } })],
  ])("another %s is not batched with them", (_, other) => {
    expect(batch([...many(CAP), ...other])).toHaveLength(CAP + 1);
  });

  test.each([{ type: "given" }, { marks: { merged: 0 } }])("%j is never batched", (fields) => {
    expect(batch(many(CAP + 1, fields))).toHaveLength(CAP + 1);
  });

  test("who wrote a label does not keep its origins apart", () => {
    const all = many(CAP + 1).map((one, n) => one.with({ marks: { was: `${n}/id` } }));
    expect(batch(all).map(({ marks }) => marks.was)).toEqual([undefined]);
  });
});

test("a list leaves out what one of its batches lists", () => {
  const all = many(CAP + 2);
  const [batch] = batched(widen, all.slice(1));
  expect(batched(widen, [...all, batch])).toEqual([batch, all[0]]);
});

test("a batch of more origins than can be named is kept as its region", () => {
  const [batch] = batched(widen, many(limits.namedOriginsPerRule + 1));
  expect(shape(toKeep(stateOf(), [batch]))).toEqual([["doc:a/*", 0]]);
});

test("a conversation knows its own label on an origin that has since been batched", () => {
  const all = many(CAP + 1, {}, ["out:$named"]);
  const [label] = freeze(stateOf(all.slice(0, 1)), all.slice(0, 1), []);
  const state = stateOf(all);
  expect(thaw(state, state.context, label)).toBe(all[0]);
});

test("what the policy adds twice counts once toward a batch", () => {
  const [stored, today] = [source("db:a"), many(CAP)];
  const facts = [stored, source("db:b")].map((restriction) => ({
    is: "restriction",
    restriction,
    today: today.map((one) => one.with({})),
  }));
  expect(originsOf(stateOf(facts).context.restrictions)).toEqual([
    "db:a",
    ...originsOf(today),
    "db:b",
  ]);
});

test("one grant names all that it lifts for a destination", () => {
  const all = many(2);
  const findings = all.map((restriction) => ({
    askable: true,
    write: write("out:a"),
    restriction,
  }));
  expect(grantsFor(findings, "request")).toEqual([
    { is: "grant", destination: "out:a", over: all.map(({ id }) => id), request: "request" },
  ]);
});

test("a declassifier releases a batch only if it may release each origin", () => {
  const [batch] = batched(widen, many(CAP + 1, { key: "doc:**" }));
  const releases = (from) => mayRelease({ from: [region(from)] }, batch);
  expect([releases("doc:a/*"), releases("doc:a/1")]).toEqual([true, false]);
});

describe("of two freezings of one restriction", () => {
  const frozen = (allowed, was = "one/id") => source("doc:a", allowed, { marks: { was } });
  const narrow = frozen(["out:a"]);

  test("the wider says nothing", () => {
    expect(withoutWider([frozen(["out:a", "out:b"]), narrow])).toEqual([narrow]);
    expect(withoutWider([frozen({ allow: ["out:a"], ask: ["out:b"] }), narrow])).toEqual([narrow]);
  });

  test.each([
    ["lacks a destination", frozen(["out:b", "out:c"])],
    ["only asks for it", frozen({ allow: ["out:b"], ask: ["out:a"] })],
    ["seals", narrow.with({ budget: budget({ allow: ["out:a", "out:b"], seal: true }) })],
    ["is another writer's", frozen(["out:a", "out:b"], "two/id")],
    ["has another origin", frozen(["out:a", "out:b"]).with({ origin: region("doc:b") })],
  ])("one that %s stays", (_, other) => {
    expect(withoutWider([narrow, other])).toEqual([narrow, other]);
  });
});
