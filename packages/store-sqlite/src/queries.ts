import type { DatabaseSync } from "node:sqlite";
import { transaction } from "./open-database.ts";

export type Queries = ReturnType<typeof prepareQueries>;

/** Every statement of the store, compiled once for a connection. */
export function prepareQueries(database: DatabaseSync, format: 1 | 2) {
  const size = format === 1 ? "size" : "fact_count";
  const sql = (text: string) => database.prepare(text);
  return {
    transaction: <T>(work: () => T) => transaction(database, work),

    now: sql("SELECT round(unixepoch('subsec') * 1000) AS now"),

    hasFact: sql("SELECT 1 FROM conversations JOIN facts USING (epoch) WHERE id = ? AND fact = ?"),
    cursor: sql(`SELECT epoch || '.' || ${size} AS cursor FROM conversations WHERE id = ?`),
    conversation: sql(`SELECT epoch, ${size} AS size FROM conversations WHERE id = ?`),
    // 52 random bits, so that an epoch is exact as a JavaScript number.
    createConversation: sql(
      `INSERT INTO conversations VALUES (?, (random() & 0xfffffffffffff) + 1, 0)
       RETURNING epoch, ${size} AS size`,
    ),
    addFact: sql("INSERT INTO facts VALUES (?, ?, ?) ON CONFLICT (epoch, fact) DO NOTHING"),
    resize: sql(`UPDATE conversations SET ${size} = ? WHERE id = ?`),
    factsSince: sql(
      `SELECT c.epoch, ${size} AS size, fact FROM conversations c
       LEFT JOIN facts f ON f.epoch = c.epoch AND position > iif(c.epoch = ?, ?, 0)
       WHERE id = ? ORDER BY position`,
    ),
    deleteFacts: sql(
      "DELETE FROM facts WHERE epoch = (SELECT epoch FROM conversations WHERE id = ?)",
    ),
    deleteConversation: sql("DELETE FROM conversations WHERE id = ?"),
    conversations: sql("SELECT id FROM conversations"),

    hasLabel: sql("SELECT 1 FROM labels WHERE key = ? AND label = ?"),
    addLabel: sql("INSERT INTO labels VALUES (?, ?) ON CONFLICT DO NOTHING"),
    // The byte FF is in no UTF-8 text, so it sorts after all that starts with the prefix.
    findLabels: sql(
      `SELECT l.key, label FROM json_each(?) k CROSS JOIN labels l ON l.key = k.value
       UNION ALL
       SELECT l.key, label FROM json_each(?) p CROSS JOIN labels l
         ON l.key >= p.value AND l.key < p.value || x'ff'`,
    ),
    deleteLabels: sql("DELETE FROM labels WHERE key = ?"),

    get: sql("SELECT value FROM records WHERE space = ? AND key = ?"),
    create: sql("INSERT INTO records VALUES (?, ?, ?) ON CONFLICT DO NOTHING"),
    replace: sql("UPDATE records SET value = ? WHERE space = ? AND key = ? AND value = ?"),
    remove: sql("DELETE FROM records WHERE space = ? AND key = ? AND value = ?"),
    list: sql("SELECT key, value FROM records WHERE space = ?"),
    clear: sql("DELETE FROM records WHERE space = ?"),
  };
}
