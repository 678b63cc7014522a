import { describe, expect, test } from "vitest";
import { ANY_SEGMENT } from "../scope/glob.ts";
import { Region } from "../scope/region.ts";
import { boundsOf, freeze } from "./bound.ts";
import { Destinations } from "./destinations.ts";
import { region, source, stateOf, write } from "./inputs.test-helpers.ts";

const url = (scheme, page, query) => {
  const port = { http: "80", https: "443" }[scheme];
  return new Region(
    "url",
    ["a.test", scheme ?? ANY_SEGMENT, port ?? ANY_SEGMENT, "default", page],
    query,
  );
};

describe("a set of destinations", () => {
  const all = [url(undefined, "open"), url("https", "page", "?q=1"), url("https", "page", "?q=2")];

  test.each([
    ["either scheme, where that was left open", url("http", "open"), true],
    ["each query that it was given", url("https", "page", "?q=2"), true],
    ["no other query", url("https", "page", "?q=3"), false],
    ["no other scheme", url("http", "page", "?q=1"), false],
    ["no other page", url("https", "other"), false],
  ])("holds %s", (_, destination, holds) => {
    const set = new Destinations();
    for (const one of all) set.add(one);
    expect(set.has(destination)).toBe(holds);
    expect(set.all()).toEqual(all);
  });
});

describe("bound scopes", () => {
  const said = (...texts) => stateOf(texts.map((text) => ({ is: "said", text })));
  const isNamed = (state, ...to) => boundsOf(state, write(...to))("named");

  test("a name counts in any of the user's messages, as it is stored or as the call wrote it", () => {
    const state = said("Hello.", "Pay acme, and 1234-5678.");
    expect(isNamed(state, "pay:acme", { written: "acme/" })).toBe(true);
    expect(isNamed(state, "pay:12345678", { written: "1234-5678" })).toBe(true);
    expect(isNamed(state, "pay:other")).toBe(false);
  });

  test("letter case is ignored only for a kind that folds it", () => {
    expect(isNamed(said("Pay ACME."), "pay:acme")).toBe(false);
    expect(isNamed(said("Pay ACME."), "pay:acme", { foldsCase: true })).toBe(true);
  });

  test("an address or a URL is not found by searching the user's words", () => {
    const state = said("Mail a@x.test about page");
    expect(isNamed(state, "email:a@x.test")).toBe(false);
    expect(isNamed(state, "url:page", { region: url("https", "page") })).toBe(false);
  });

  test("a region is never named, known or an origin", () => {
    const state = stateOf([
      { is: "said", text: "Use a/* here" },
      { is: "known", destination: region("out:a/*") },
    ]);
    const holds = boundsOf(state, write("out:a/*"), source("out:a/*"));
    expect(["named", "known", "origin"].map(holds)).toEqual([false, false, false]);
  });

  test("a label keeps each scope's own destinations, of its own kind", () => {
    const state = stateOf([
      { is: "said", text: "Save to a" },
      { is: "named", destination: region("email:named@x.test") },
      { is: "known", destination: region("email:known@x.test") },
      { is: "known", destination: region("memory:known") },
    ]);
    const frozen = (scope) => {
      const [{ budget }] = freeze(
        state,
        [source("doc:a", [scope])],
        [write("memory:a"), write("memory:b")],
      );
      return budget.allow.map((grant) => grant.region.text);
    };
    expect(["email:$named", "email:$known", "memory:$named", "memory:$known"].map(frozen)).toEqual([
      ["email:named@x.test"],
      ["email:known@x.test"],
      ["memory:a"],
      ["memory:known"],
    ]);
  });
});
