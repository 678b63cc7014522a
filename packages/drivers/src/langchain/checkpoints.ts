import { MemorySaver } from "@langchain/langgraph";

/** A checkpointer's contents as JSON, with its serialised values as readable text. */
export function saveCheckpoints({ storage, writes }: MemorySaver): string {
  return JSON.stringify({ storage, writes }, (_key, value: unknown) =>
    value instanceof Uint8Array ? { utf8: new TextDecoder().decode(value) } : value,
  );
}

export function loadCheckpoints(saved: string | undefined): MemorySaver {
  const revive = (_key: string, value: { utf8?: string } | null) =>
    value?.utf8 === undefined ? (value ?? undefined) : new TextEncoder().encode(value.utf8);
  return Object.assign(new MemorySaver(), JSON.parse(saved ?? "{}", revive) as object);
}
