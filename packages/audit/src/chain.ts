import type { Decision, Source } from "@chaincaps/core";
import { asciiJson, linkHash, withHash } from "./format.ts";

/** A conversation beyond this many has its lineage written out in full again. */
const rememberedConversations = 4096;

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
  #length = 0;
  #head = "";

  /** Hands the next line to `write`. If that throws, the chain stays as it was. */
  append(decision: Decision, write: (line: string) => void): void {
    const { version, lineage } = decision;
    const sequence = this.#length + 1;
    const base = this.#lineages.get(decision.conversation);
    const count = base ? Math.min(base.length, sharedLength(base.lineage, lineage)) : 0;
    // Joining text takes less than half the time of moving each field into a new object.
    const head = `"version":${version},"chain":"${this.#id}","sequence":${sequence}`;
    const fields = asciiJson({ ...decision, version: undefined, lineage: undefined }).slice(1, -1);
    const inherits =
      base && count > 0 ? `"inherits":{"sequence":${base.sequence},"count":${count}},` : "";
    const own = count === lineage.length ? "[]" : asciiJson(lineage.slice(count));
    const body = `{${head},${fields},${inherits}"lineage":${own}}`;
    const hash = linkHash(this.#head, body);
    write(`${withHash(body, hash)}\n`);

    this.#length = sequence;
    this.#head = hash;
    if (count < lineage.length) this.#remember(decision, sequence);
  }

  #remember({ conversation, lineage }: Decision, sequence: number): void {
    this.#lineages.delete(conversation);
    this.#lineages.set(conversation, { sequence, lineage, length: lineage.length });
    if (this.#lineages.size <= rememberedConversations) return;
    const [oldest = ""] = this.#lineages.keys();
    this.#lineages.delete(oldest);
  }
}
