import type { Decision, Source } from "@chaincaps/core";
import {
  asciiJson,
  type AuditRecord,
  formatVersion,
  rememberedConversations,
  withHash,
} from "./format.ts";
import type { ChainKey } from "./key.ts";

function isSame(a: Source, b: Source | undefined): boolean {
  return (
    a === b ||
    (a.origin === b?.origin &&
      a.type === b.type &&
      a.rule.key === b.rule.key &&
      a.rule.file === b.rule.file &&
      a.rule.line === b.rule.line)
  );
}

function sharedLength(earlier: readonly Source[], later: readonly Source[]): number {
  if (earlier === later) return later.length;
  const firstChange = earlier.findIndex((source, index) => !isSame(source, later[index]));
  return firstChange < 0 ? earlier.length : firstChange;
}

/** One writer's run of records, each linked to the one before. */
export class Chain {
  readonly #id = crypto.randomUUID().replaceAll("-", "").slice(-16);
  readonly #lineages = new Map<
    string,
    { sequence: number; lineage: readonly Source[]; length: number }
  >();
  readonly #key: ChainKey;
  #length = 0;
  #head = "";

  constructor(key: ChainKey) {
    this.#key = key;
  }

  /** Hands the next line to `write`. If that throws, the chain stays as it was. */
  append(record: AuditRecord, write: (line: string) => void, after: readonly string[] = []): void {
    if ("action" in record) {
      this.#link(
        formatVersion,
        asciiJson({ ...record, version: undefined }).slice(1, -1),
        after,
        write,
      );
      return;
    }
    const { version, lineage } = record;
    const base = this.#lineages.get(record.conversation);
    const count = base ? Math.min(base.length, sharedLength(base.lineage, lineage)) : 0;
    // Joining text takes less than half the time of moving each field into a new object.
    const fields = asciiJson({ ...record, version: undefined, lineage: undefined }).slice(1, -1);
    const inherits =
      base && count > 0 ? `"inherits":{"sequence":${base.sequence},"count":${count}},` : "";
    const own = count === lineage.length ? "[]" : asciiJson(lineage.slice(count));
    const format = this.#key.id ? formatVersion : version;
    this.#link(format, `${fields},${inherits}"lineage":${own}`, after, write);
    if (count < lineage.length) this.#remember(record, this.#length);
  }

  #link(version: number, fields: string, after: readonly string[], write: (line: string) => void) {
    const sequence = this.#length + 1;
    const head = `"version":${version},"chain":"${this.#id}","sequence":${sequence}`;
    const key = this.#key.id ? `"keyedBy":"${this.#key.id}",` : "";
    const others = after.length > 0 ? `"after":${JSON.stringify(after)},` : "";
    const body = `{${head},${key}${others}${fields}}`;
    const hash = this.#key.link(this.#head, body);
    write(`${withHash(body, hash)}\n`);
    this.#length = sequence;
    this.#head = hash;
  }

  #remember({ conversation, lineage }: Decision, sequence: number): void {
    this.#lineages.delete(conversation);
    this.#lineages.set(conversation, { sequence, lineage, length: lineage.length });
    if (this.#lineages.size <= rememberedConversations) return;
    const [oldest = ""] = this.#lineages.keys();
    this.#lineages.delete(oldest);
  }
}
