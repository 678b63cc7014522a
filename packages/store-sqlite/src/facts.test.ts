import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { memoryStore } from "@chaincaps/core";
import fc from "fast-check";
import { expect, onTestFinished, test } from "vitest";
import { sqliteStore } from "./mod.ts";

const step = fc.record({
  by: fc.nat(1),
  id: fc.constantFrom("a", "b"),
  facts: fc.option(fc.array(fc.constantFrom("x", "y", "z"), { maxLength: 2 })),
});

test("what one connection remembers never hides another's additions and deletions", async () => {
  const directory = mkdtempSync(join(tmpdir(), "chaincaps-sqlite-"));
  const files = [0, 1].map(() => sqliteStore(join(directory, "state.db")));
  onTestFinished(() => {
    for (const file of files) file.close();
    rmSync(directory, { recursive: true });
  });
  // The store in memory remembers its last answer too, so both are held against plain sets.
  const memory = memoryStore();
  const sets = { a: new Set(), b: new Set() };
  const views = new Map();

  await fc.assert(
    fc.asyncProperty(fc.array(step, { minLength: 20, maxLength: 40 }), async (steps) => {
      for (const { by, id, facts } of steps) {
        for (const store of [files[by], memory])
          await (facts ? store.add(id, facts) : store.delete(id));
        sets[id] = new Set(facts ? [...sets[id], ...facts] : []);
        for (const [at, store] of [...files, memory].entries()) {
          const before = views.get(at + id) ?? { facts: [] };
          const page = await store.read(id, before.cursor);
          const all = page.whole ? page.facts : [...before.facts, ...page.facts];
          views.set(at + id, { cursor: page.cursor, facts: all });
          expect(all).toEqual([...sets[id]]);
        }
      }
    }),
  );
});
