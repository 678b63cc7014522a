import { describe, expect, test } from "vitest";
import { judgeCall } from "./call.ts";
import { restrictedBy, seen } from "./facts.ts";
import { childFacts, handOver } from "./inherit.ts";
import { originsOf, plannedCall, region, source, stateOf, write } from "./inputs.test-helpers.ts";

const named = (name) => ({ is: "named", destination: region(name) });

test("a child starts with its budget, its parent's names and records, and no grant", () => {
  const [held, own] = [source("doc:held"), source("doc:own")];
  const inherited = [
    named("email:a@x.test"),
    { is: "known", destination: region("out:a") },
    { is: "said", text: "Pay Acme." },
    seen(1),
  ];
  const grant = { is: "grant", destination: "out:b", over: [own.id], request: "request" };
  expect(childFacts(stateOf([own, grant, ...inherited]), "elder", [held])).toEqual([
    { is: "parent", conversation: "elder" },
    restrictedBy(held),
    ...inherited,
  ]);
});

describe("a hand-over", () => {
  test("brings only the restrictions that are lacking", () => {
    const [prompt, lacking] = [source("prompt"), source("db:new")];
    const single = source("doc:a", ["display"], { key: "doc:*" });
    const merged = source("doc:*", ["display"], { marks: { merged: 0 } });
    const to = stateOf([single, merged], [prompt]);
    const restrictions = handOver(stateOf(), [prompt, single, merged, lacking], to);
    expect(originsOf(restrictions)).toEqual(["db:new"]);
  });

  test("keeps the destinations that the first user named, and gains none of the second's", () => {
    const read = source("doc:a", ["display", "email:$named"]);
    const restrictions = handOver(stateOf([named("email:a@x.test")]), [read], stateOf());
    const state = stateOf([...restrictions, named("email:b@x.test")]);
    const verdict = (to) => judgeCall(state, plannedCall(state, { writes: [write(to)] })).verdict;
    expect(["email:a@x.test", "email:b@x.test"].map(verdict)).toEqual(["allow", "deny"]);
  });
});
