import { digest, headLength } from "./schema.ts";

/** One statement for each thing that the store does, so each is atomic and one round trip. */
export function statementsFor(schema: string) {
  const record = `space_hash = ${digest("$1")} AND key_hash = ${digest("$2")}`;
  const head = (text: string) => `left(${text}, ${headLength})`;
  return {
    now: "SELECT floor(extract(epoch FROM clock_timestamp()) * 1000)::text AS now",

    add: `SELECT ${schema}.add_facts($1, $2)`,
    // Every decision starts with a read, so a running process notices a newer format here.
    read: `
      SELECT version, coalesce(c.epoch::text, '') AS epoch, coalesce(size, 0)::text AS size, fact
      FROM (SELECT version FROM ${schema}.format LIMIT 1) format
      LEFT JOIN ${schema}.conversations c ON id_hash = ${digest("$1")}
      LEFT JOIN ${schema}.facts f ON f.epoch = c.epoch
        AND position > CASE WHEN c.epoch::text = $2 THEN $3::integer ELSE 0 END
      ORDER BY position`,
    delete: `DELETE FROM ${schema}.conversations WHERE id_hash = ${digest("$1")}`,
    conversations: `SELECT id FROM ${schema}.conversations`,

    // In one order for all writers, so that they cannot deadlock.
    addLabels: `
      INSERT INTO ${schema}.labels
      SELECT ${digest("key")}, ${digest("label")}, key, label
      FROM unnest($1::text[]) key, unnest($2::text[]) label ORDER BY 1, 2
      ON CONFLICT DO NOTHING`,
    findLabels: `
      SELECT key, label FROM ${schema}.labels
      WHERE key_hash = ANY (ARRAY(SELECT ${digest("name")} FROM unnest($1::text[]) name))
      UNION
      SELECT key, label FROM unnest($2::text[]) prefix JOIN ${schema}.labels
        ON ${head("key")} BETWEEN ${head("prefix")}
          AND ${head("prefix")} || repeat(chr(1114111), ${headLength})
        AND starts_with(key, prefix)`,
    deleteLabels: `DELETE FROM ${schema}.labels WHERE key_hash = ${digest("$1")} RETURNING 1`,

    get: `SELECT value FROM ${schema}.records WHERE ${record}`,
    create: `
      INSERT INTO ${schema}.records VALUES (${digest("$1")}, ${digest("$2")}, $1, $2, $3)
      ON CONFLICT DO NOTHING RETURNING 1`,
    replace: `UPDATE ${schema}.records SET value = $4 WHERE ${record} AND value = $3 RETURNING 1`,
    remove: `DELETE FROM ${schema}.records WHERE ${record} AND value = $3 RETURNING 1`,
    list: `SELECT key, value FROM ${schema}.records WHERE space_hash = ${digest("$1")}`,
    clear: `DELETE FROM ${schema}.records WHERE space_hash = ${digest("$1")}`,
  };
}
