import { isOurs } from "./identity.ts";
import { digest, headLength } from "./schema.ts";

export type Statements = ReturnType<typeof statementsFor>;

/**
 * One statement for each thing that the store does, so each is atomic and one round trip. Each
 * fails unless it runs on the primary, and on the store with this identity.
 */
export function statementsFor(schema: string, identity: string | undefined) {
  const ours = isOurs(schema, identity);
  const record = `${ours} AND space_hash = ${digest("$1")} AND key_hash = ${digest("$2")}`;
  const head = (text: string) => `left(${text}, ${headLength})`;
  return {
    now: `SELECT floor(extract(epoch FROM clock_timestamp()) * 1000)::text AS now WHERE ${ours}`,

    add: `SELECT ${schema}.add_facts($1, $2) WHERE ${ours}`,
    read: `
      SELECT coalesce(c.epoch::text, '') AS epoch, coalesce(size, 0)::text AS size, fact
      FROM (SELECT) one
      LEFT JOIN ${schema}.conversations c ON id_hash = ${digest("$1")}
      LEFT JOIN ${schema}.facts f ON f.epoch = c.epoch
        AND position > CASE WHEN c.epoch::text = $2 THEN $3::integer ELSE 0 END
      WHERE ${ours} ORDER BY position`,
    delete: `DELETE FROM ${schema}.conversations WHERE ${ours} AND id_hash = ${digest("$1")}`,
    conversations: `SELECT id FROM ${schema}.conversations WHERE ${ours} AND id_hash <> ''`,

    // In one order for all writers, so that they cannot deadlock.
    addLabels: `
      INSERT INTO ${schema}.labels
      SELECT ${digest("key")}, ${digest("label")}, key, label
      FROM unnest($1::text[]) key, unnest($2::text[]) label WHERE ${ours} ORDER BY 1, 2
      ON CONFLICT DO NOTHING`,
    // OFFSET 0 keeps each prefix a range. As a join, the planner expects it to find a ninth of all rows.
    findLabels: `
      SELECT key, label FROM ${schema}.labels
      WHERE ${ours} AND key_hash = ANY (ARRAY(SELECT ${digest("name")} FROM unnest($1::text[]) name))
      UNION
      SELECT key, label FROM unnest($2::text[]) prefix, LATERAL (
        SELECT key, label FROM ${schema}.labels
        WHERE ${head("key")} BETWEEN ${head("prefix")}
            AND ${head("prefix")} || repeat(chr(1114111), ${headLength})
          AND starts_with(key, prefix) AND key_hash <> ''
        OFFSET 0
      ) beneath`,
    deleteLabels: `DELETE FROM ${schema}.labels WHERE ${ours} AND key_hash = ${digest("$1")} RETURNING 1`,

    get: `SELECT value FROM ${schema}.records WHERE ${record}`,
    create: `
      INSERT INTO ${schema}.records SELECT ${digest("$1")}, ${digest("$2")}, $1, $2, $3 WHERE ${ours}
      ON CONFLICT DO NOTHING RETURNING 1`,
    replace: `UPDATE ${schema}.records SET value = $4 WHERE ${record} AND value = $3 RETURNING 1`,
    remove: `DELETE FROM ${schema}.records WHERE ${record} AND value = $3 RETURNING 1`,
    list: `SELECT key, value FROM ${schema}.records WHERE ${ours} AND space_hash = ${digest("$1")}`,
    clear: `DELETE FROM ${schema}.records WHERE ${ours} AND space_hash = ${digest("$1")}`,
  };
}
