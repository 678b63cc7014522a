import type { Run } from "@chaincaps/core/kit";

const removed = {
  type: "text",
  text: "ChainCaps removed a file here: this conversation's data may not reach its URL.",
} as const;

/** The content of a tool's result, without the files whose URLs may not be fetched. */
export async function withoutForbiddenFiles<Item>(run: Run, items: readonly Item[]) {
  const kept: (Item | typeof removed)[] = [];
  for (const item of items) {
    const url = urlOf(item);
    kept.push(url === undefined || (await run.mayFetch(url)) ? item : removed);
  }
  return kept;
}

/** Where the formats of frameworks and providers keep a file's URL, itself or as `{ url }`. */
const urlKeys = ["url", "data", "image_url", "file_url", "source"];
const fileTypes = /image|file|media|audio|video|document|text-plain/;

function urlOf(item: unknown): string | undefined {
  const fields = (item ?? {}) as Record<string, unknown>;
  if (typeof fields.type !== "string" || !fileTypes.test(fields.type)) return undefined;
  for (const key of urlKeys) {
    const link = (fields[key] as { url?: unknown } | null | undefined)?.url ?? fields[key];
    const href = link instanceof URL ? link.href : link;
    if (typeof href === "string" && !href.startsWith("data:") && URL.canParse(href)) return href;
  }
  return undefined;
}
