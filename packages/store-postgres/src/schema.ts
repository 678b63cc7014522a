import type { PostgresClient } from "./client.ts";

/** An index entry holds about 2,700 bytes and our names have no limit, so we index their hashes. */
export const digest = (text: string) => `sha256(convert_to(${text}, 'UTF8'))`;

/** The part of a label's key that is indexed for prefix searches. */
export const headLength = 256;

// An epoch is one life of a conversation: a deletion ends it, and so voids its cursors.
const definition = (schema: string) => `
  CREATE TABLE ${schema}.format (version integer NOT NULL);
  INSERT INTO ${schema}.format VALUES (1);
  CREATE TABLE ${schema}.conversations (
    id_hash bytea PRIMARY KEY, id text NOT NULL,
    epoch uuid NOT NULL UNIQUE DEFAULT gen_random_uuid(), size integer NOT NULL DEFAULT 0
  );
  CREATE TABLE ${schema}.facts (
    epoch uuid NOT NULL REFERENCES ${schema}.conversations (epoch) ON DELETE CASCADE,
    position integer NOT NULL, fact_hash bytea NOT NULL, fact text NOT NULL,
    PRIMARY KEY (epoch, position), UNIQUE (fact_hash, epoch)
  );
  CREATE TABLE ${schema}.labels (
    key_hash bytea NOT NULL, label_hash bytea NOT NULL,
    key text COLLATE "C" NOT NULL, label text NOT NULL,
    PRIMARY KEY (key_hash, label_hash)
  );
  CREATE INDEX ON ${schema}.labels (left(key, ${headLength}));
  CREATE TABLE ${schema}.records (
    space_hash bytea NOT NULL, key_hash bytea NOT NULL,
    space text NOT NULL, key text NOT NULL, value text NOT NULL,
    PRIMARY KEY (space_hash, key_hash)
  );

  -- The lock on the conversation's row makes positions appear in order, so no cursor skips one.
  CREATE FUNCTION ${schema}.add_facts(conversation text, added text[]) RETURNS void
  LANGUAGE plpgsql AS $function$
  DECLARE
    head ${schema}.conversations;
    item text;
    known boolean;
  BEGIN
    SELECT * INTO head FROM ${schema}.conversations WHERE id_hash = ${digest("conversation")};
    FOREACH item IN ARRAY added LOOP
      PERFORM FROM ${schema}.facts WHERE fact_hash = ${digest("item")} AND epoch = head.epoch;
      known := FOUND;
      EXIT WHEN NOT known;
    END LOOP;
    IF known THEN RETURN; END IF;

    INSERT INTO ${schema}.conversations AS c (id_hash, id)
      VALUES (${digest("conversation")}, conversation)
      ON CONFLICT (id_hash) DO UPDATE SET size = c.size RETURNING * INTO head;
    FOREACH item IN ARRAY added LOOP
      INSERT INTO ${schema}.facts VALUES (head.epoch, head.size + 1, ${digest("item")}, item)
        ON CONFLICT (fact_hash, epoch) DO NOTHING;
      IF FOUND THEN head.size := head.size + 1; END IF;
    END LOOP;
    UPDATE ${schema}.conversations SET size = head.size WHERE id_hash = head.id_hash;
  END $function$;

  -- Where the application has turned synchronous commits off, ours must still be durable.
  CREATE FUNCTION ${schema}.commit_durably() RETURNS trigger LANGUAGE plpgsql AS $function$
  BEGIN
    IF current_setting('synchronous_commit') = 'off' THEN
      PERFORM set_config('synchronous_commit', 'on', true);
    END IF;
    RETURN NULL;
  END $function$;
  ${["conversations", "labels", "records"]
    .map(
      (table) => `CREATE TRIGGER commit_durably BEFORE INSERT OR UPDATE OR DELETE
        ON ${schema}.${table} EXECUTE FUNCTION ${schema}.commit_durably();`,
    )
    .join("\n")}
`;

// One statement, so one transaction, under a lock, as many processes may start at once. It reads
// the catalog as a table because a cached lookup could predate the wait for the lock.
const creation = (schema: string) => `
  DO $create$ BEGIN
    PERFORM pg_advisory_xact_lock(hashtext('chaincaps ${schema}'));
    IF NOT EXISTS (SELECT FROM pg_namespace WHERE '"' || nspname || '"' = '${schema}') THEN
      CREATE SCHEMA ${schema};
    END IF;
    IF NOT EXISTS (
      SELECT FROM pg_tables WHERE '"' || schemaname || '"' = '${schema}' AND tablename = 'format'
    ) THEN
      ${definition(schema)}
    END IF;
  END $create$`;

/** Makes the tables, in format 1, if there are none. */
export async function createTables(client: PostgresClient, schema: string): Promise<void> {
  await client.query(creation(schema)).catch((error: unknown) => {
    // Under repeatable read, the loser of a race does not see the winner's tables, and collides.
    if (!["42P06", "42P07", "23505"].includes((error as { code: string }).code)) throw error;
  });
}
