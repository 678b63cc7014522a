import type { Store } from "@chaincaps/core";
import { beforeEach, describe, expect, test } from "vitest";

/** Text that a store could mangle, or take for syntax of its own. No two are equal. */
const awkward = [
  "",
  " ",
  "a",
  "A",
  "a ",
  "1",
  "01",
  "size",
  "NULL",
  "__proto__",
  "\u00e9",
  "e\u0301",
  "\ufeffa",
  "\u{1f511}",
  "\u{10ffff}",
  "\u0001",
  "line\r\nbreak",
  `'"\\`,
  "%_*?[a]",
  "{tag}",
  "=a",
  "a,b.c:d",
];

/** Long, and random so that no index can compress it. */
const long = Array.from({ length: 600 }, () => crypto.randomUUID()).join("");

const range = (length: number) => Array.from({ length }, (_, index) => String(index));
const sorted = (texts: Iterable<string>) => [...texts].sort();

/**
 * What each method says: the code of its error, or `answered`. A store that is lost or unsafe must
 * answer none.
 *
 * @example
 * expect(await outcomesOf(store)).toEqual(["store-lost"]);
 */
export async function outcomesOf(store: Store): Promise<unknown[]> {
  const changes = [{}, { to: "v" }, { from: "v", to: "w" }, { from: "w" }];
  const requests = [
    () => store.read("unknown"),
    () => store.add("c", ["a"]),
    () => store.delete("unknown"),
    () => store.conversations(),
    () => store.addLabels(["k"], ["l"]),
    () => store.findLabels({ keys: ["unknown"], prefixes: [] }),
    () => store.findLabels({ keys: [], prefixes: ["unknown"] }),
    () => store.deleteLabels("unknown"),
    () => store.get("s", "unknown"),
    ...changes.map((change) => () => store.swap("s", "k", change)),
    () => store.list("unknown"),
    () => store.clear("unknown"),
    () => store.identity?.(),
  ];
  const outcomes = new Set();
  for (const request of requests) {
    try {
      await request();
      outcomes.add("answered");
    } catch (error) {
      outcomes.add((error as { code?: string }).code);
    }
  }
  return [...outcomes];
}

/**
 * Tests all that the `Store` interface promises. `open` returns a new, empty store, twice: if it
 * can, as two connections to the same data.
 *
 * @example
 * storeContract("memory", () => {
 *   const store = memoryStore();
 *   return [store, store];
 * });
 */
export function storeContract(name: string, open: () => [Store, Store] | Promise<[Store, Store]>) {
  let store: Store;
  let other: Store;
  const either = (index: number) => (index % 2 ? store : other);

  async function labels(keys: string[], prefixes: string[] = []) {
    const found = await other.findLabels({ keys, prefixes });
    return new Map([...found].map(([key, set]) => [key, sorted(set)]));
  }

  describe(`the store contract on ${name}`, () => {
    beforeEach(async () => {
      [store, other] = await open();
    });

    test("a clock counts milliseconds since 1970", async ({ skip }) => {
      if (!store.now) return skip();
      expect(Math.abs((await store.now()) - Date.now())).toBeLessThan(3_600_000);
    });

    test("an identity is the same for every user, and starting afresh keeps a whole store", async ({
      skip,
    }) => {
      if (!store.identity) return skip();
      const identities = await Promise.all([store.identity(), other.identity?.()]);
      await store.add("c", ["a"]);
      await other.startAfresh?.();
      expect(identities).toEqual([expect.any(String), await store.identity()]);
      expect(identities[0]).toBe(identities[1]);
      expect((await other.read("c")).facts).toEqual(["a"]);
    });

    test("an unknown conversation has no facts, and adding none makes none", async () => {
      await store.add("c", []);
      await store.delete("unknown");
      expect(await store.read("c")).toMatchObject({ facts: [], whole: true });
      expect(await store.conversations()).toEqual([]);
    });

    test("facts keep the place at which they were first added", async () => {
      await store.add("c", ["b", "a", "b"]);
      await other.add("c", ["a", "c"]);
      await store.add("d", ["z"]);
      expect(await other.read("c")).toMatchObject({ facts: ["b", "a", "c"], whole: true });
      expect(sorted(await other.conversations())).toEqual(["c", "d"]);
    });

    test("a cursor yields what was added since, as often as it is used", async () => {
      const empty = await store.read("c");
      await store.add("c", ["a"]);
      const first = await store.read("c", empty.cursor);
      expect(first.facts).toEqual(["a"]);
      expect(await store.read("c", first.cursor)).toMatchObject({ facts: [], whole: false });
      await other.add("c", ["a", "b"]);
      await other.delete("another");
      const second = await store.read("c", first.cursor);
      expect(second).toMatchObject({ facts: ["b"], whole: false });
      expect((await other.read("c", first.cursor)).facts).toEqual(["b"]);
      expect((await store.read("c", second.cursor)).facts).toEqual([]);
    });

    test.each([[[]], [["x"]], [["x", "y"]], [["a", "b", "c"]]])(
      "a deletion voids earlier cursors, when %j is added after it",
      async (later) => {
        const empty = await store.read("c");
        await store.add("c", ["a", "b"]);
        await store.add("kept", ["k"]);
        const full = await store.read("c");
        await other.delete("c");
        await other.add("c", later);
        expect(await store.read("c", full.cursor)).toMatchObject({ facts: later, whole: true });
        // A reader that had nothing has nothing to drop, so `whole` may be either.
        expect((await store.read("c", empty.cursor)).facts).toEqual(later);
        expect(sorted(await store.conversations())).toEqual(
          [later.length ? ["c"] : [], "kept"].flat(),
        );
      },
    );

    test("concurrent writers lose nothing, and a reader that follows skips nothing", async () => {
      const seen: string[] = [];
      let cursor: string | undefined;
      const follow = async () => {
        const page = await store.read("c", cursor);
        if (page.whole) seen.length = 0;
        seen.push(...page.facts);
        cursor = page.cursor;
      };
      const writes = range(60).map((fact, index) => either(index).add("c", [fact, "shared"]));
      await Promise.all([
        ...writes,
        (async () => {
          for (let round = 0; round < 30; round++) await follow();
        })(),
      ]);
      await follow();
      expect(sorted(seen)).toEqual(sorted([...range(60), "shared"]));
      expect(seen).toEqual((await other.read("c")).facts);
    });

    test("ids and facts are compared exactly, at any length", async () => {
      const texts = [...awkward, `${long}1`, `${long}2`];
      for (const text of texts) await store.add(text, [text]);
      for (const text of texts) expect((await other.read(text)).facts).toEqual([text]);
      expect(sorted(await other.conversations())).toEqual(sorted(texts));
      await store.add("all", texts);
      expect((await other.read("all")).facts).toEqual(texts);
    });

    test("one call may carry ten thousand facts or keys", async () => {
      const many = range(10_000);
      await store.add("c", many);
      await store.addLabels(many, ["l"]);
      expect((await other.read("c")).facts).toEqual(many);
      expect((await labels(many)).size).toBe(many.length);
    });

    test("labels are sets, found by key or by prefix", async () => {
      await store.addLabels(["f:/a", "f:/a/b"], ["1", "2", "1"]);
      await store.addLabels(["f:/a", "f:/ab", "f:/a"], ["2", "3"]);
      await store.addLabels(["f:/none"], []);
      await store.addLabels([], ["4"]);
      const a = ["f:/a", ["1", "2", "3"]] as const;
      const b = ["f:/a/b", ["1", "2"]] as const;
      expect(await labels(["f:/a", "f:/a", "f:/", "f:/none"])).toEqual(new Map([a]));
      expect(await labels([], ["f:/a/"])).toEqual(new Map([b]));
      expect(await labels(["f:/a/b"], ["f:/a/", "f:/a/b"])).toEqual(new Map([b]));
      expect(sorted((await labels([], [""])).keys())).toEqual(["f:/a", "f:/a/b", "f:/ab"]);
      expect((await labels([])).size).toBe(0);
    });

    test("a prefix is literal text, at any length", async () => {
      const starts = [...awkward, long, `${long}1`, long.slice(0, 255), long.slice(0, 256)];
      const keys = [...new Set(starts.flatMap((start) => awkward.map((end) => start + end)))];
      await store.addLabels(keys, ["l"]);
      for (const prefix of starts) {
        const expected = keys.filter((key) => key.startsWith(prefix));
        expect(sorted((await labels([], [prefix])).keys())).toEqual(sorted(expected));
        expect([...(await labels([prefix])).keys()]).toEqual([prefix]);
      }
      await store.addLabels(["key"], [...awkward, long]);
      expect((await labels(["key"])).get("key")).toEqual(sorted([...awkward, long]));
    });

    test("concurrent writers lose no label", async () => {
      await Promise.all(
        range(40).map((label, index) =>
          either(index).addLabels(index % 3 ? ["a", "b"] : ["b", "a"], [label, "shared"]),
        ),
      );
      const all = sorted([...range(40), "shared"]);
      expect(Object.fromEntries(await labels(["a", "b"]))).toEqual({ a: all, b: all });
    });

    test("deleting labels drops one key's set and nothing else", async () => {
      await store.addLabels(["a", "ab"], ["1", "2"]);
      expect(await store.deleteLabels("a")).toBe(true);
      expect(await store.deleteLabels("a")).toBe(false);
      expect(await labels([], [""])).toEqual(new Map([["ab", ["1", "2"]]]));
    });

    test("a swap happens only from the value that is there", async () => {
      const steps: [{ from?: string; to?: string }, boolean, string | undefined][] = [
        [{}, true, undefined],
        [{ from: "", to: "x" }, false, undefined],
        [{ to: "" }, true, ""],
        [{}, false, ""],
        [{ to: "x" }, false, ""],
        [{ from: "", to: "a" }, true, "a"],
        [{ from: "a", to: "a" }, true, "a"],
        [{ from: "A", to: "x" }, false, "a"],
        [{ from: "A" }, false, "a"],
        [{ from: "a" }, true, undefined],
      ];
      for (const [change, swapped, value] of steps) {
        expect([await store.swap("s", "k", change), await other.get("s", "k")]).toEqual([
          swapped,
          value,
        ]);
      }
    });

    test("of 100 callers that race for a record, one wins", async () => {
      const race = async (change: (value: string) => { from?: string; to?: string }) => {
        const swaps = range(100).map((value, index) => either(index).swap("s", "k", change(value)));
        return (await Promise.all(swaps)).filter(Boolean).length;
      };
      expect(await race((to) => ({ to }))).toBe(1);
      const from = (await store.get("s", "k")) ?? "";
      expect(await race(() => ({ from, to: "used" }))).toBe(1);
      expect(await race(() => ({ from: "used" }))).toBe(1);
    });

    test("spaces are apart from each other, and hold any text", async () => {
      const texts = [...awkward, long];
      for (const text of texts) {
        await store.swap(text, text, { to: text });
        await store.swap("all", text, { to: text });
      }
      expect(await other.list("all")).toEqual(new Map(texts.map((text) => [text, text])));
      await store.clear("all");
      expect((await other.list("all")).size).toBe(0);
      for (const text of texts) expect(await other.list(text)).toEqual(new Map([[text, text]]));
    });

    test("a record may be megabytes long", async () => {
      const value = long.repeat(200);
      await store.swap("s", "k", { to: value });
      expect((await other.get("s", "k")) === value).toBe(true);
    });

    test("facts, labels and records of one name do not meet", async () => {
      await store.add("x", ["x"]);
      await store.addLabels(["x"], ["x"]);
      await store.swap("x", "x", { to: "x" });
      await store.delete("x");
      expect(await other.get("x", "x")).toBe("x");
      await store.add("x", ["y"]);
      await store.clear("x");
      expect((await labels(["x"])).get("x")).toEqual(["x"]);
      await store.deleteLabels("x");
      expect((await other.read("x")).facts).toEqual(["y"]);
    });
  });
}
