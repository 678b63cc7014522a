import { type FactPage, StoreError } from "@chaincaps/core";
import type { Queries } from "./queries.ts";

type Head = Record<"epoch" | "size", number>;

const nothing: FactPage = { facts: [], cursor: "0.0", whole: true };

const rememberedFacts = 1000;
/** Facts found stored at one cursor. Any addition or deletion, by any process, moves the cursor. */
const found = new WeakMap<Queries, { cursor: unknown; facts: Set<string> }>();

function hasAll(queries: Queries, id: string, facts: readonly string[]): boolean {
  const cursor = queries.cursor.get(id)?.cursor;
  if (cursor === undefined) return facts.length === 0;
  let known = found.get(queries);
  if (known?.cursor !== cursor || known.facts.size > rememberedFacts)
    found.set(queries, (known = { cursor, facts: new Set() }));
  for (const fact of facts) {
    if (known.facts.has(fact)) continue;
    if (!queries.hasFact.get(id, fact)) return false;
    known.facts.add(fact);
  }
  return true;
}

export function addFacts(queries: Queries, id: string, facts: readonly string[]): void {
  // Most calls bring nothing new, and finding that out takes no lock.
  if (hasAll(queries, id, facts)) return;
  queries.transaction(() => {
    const head = (queries.conversation.get(id) ?? queries.createConversation.get(id)) as Head;
    let { size } = head;
    for (const fact of facts) {
      size += Number(queries.addFact.run(head.epoch, size + 1, fact).changes);
    }
    queries.resize.run(size, id);
  });
}

/** A cursor is `EPOCH.SIZE`. */
export function readFacts(queries: Queries, id: string, cursor = nothing.cursor): FactPage {
  // Most reads find nothing new, which one row can tell.
  const current = queries.cursor.get(id)?.cursor;
  if (current === cursor) return { facts: [], cursor, whole: false };
  if (current === undefined) return nothing;

  const [epoch = 0, seen = 0] = cursor.split(".").map(Number);
  const rows = queries.factsSince.all(epoch, seen, id) as (Head & { fact: string | null })[];
  const [head] = rows;
  if (!head) return nothing;

  const whole = head.epoch !== epoch;
  const facts = head.fact === null ? [] : rows.map((row) => row.fact as string);
  if (facts.length !== head.size - (whole ? 0 : seen)) {
    throw new StoreError("store-corrupt", "The store has lost part of this conversation.");
  }
  return { facts, cursor: `${head.epoch}.${head.size}`, whole };
}
