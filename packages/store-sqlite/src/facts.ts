import { type FactPage, StoreError } from "@chaincaps/core";
import type { Queries } from "./queries.ts";

type Head = Record<"epoch" | "size", number>;

export function addFacts(queries: Queries, id: string, facts: readonly string[]): void {
  // Most calls bring nothing new, and finding that out takes no lock.
  if (facts.every((fact) => queries.hasFact.get(id, fact))) return;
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
export function readFacts(queries: Queries, id: string, cursor = "0.0"): FactPage {
  const [epoch = 0, seen = 0] = cursor.split(".").map(Number);
  const rows = queries.factsSince.all(epoch, seen, id) as (Head & { fact: string | null })[];
  const [head] = rows;
  if (!head) return { facts: [], cursor: "0.0", whole: true };

  const whole = head.epoch !== epoch;
  const facts = head.fact === null ? [] : rows.map((row) => row.fact as string);
  if (facts.length !== head.size - (whole ? 0 : seen)) {
    throw new StoreError("store-corrupt", "The store has lost part of this conversation.");
  }
  return { facts, cursor: whole || facts.length ? `${head.epoch}.${head.size}` : cursor, whole };
}
