import type { OriginOf } from "../api/call.ts";
import type { RunOptions } from "./options.ts";
import { openRun } from "./run.ts";

export interface RetrieverOptions<Document, Context> extends Pick<
  RunOptions<Context>,
  "guard" | "conversation" | "vars"
> {
  /** Where a document is from, such as `file:${metadata.source}`. One with no origin is dropped. */
  readonly origin: OriginOf<Document>;
}

/**
 * Wraps a search for documents. Those that the model may not see are dropped, and the others narrow
 * the conversation. Functions among the options get the search's arguments.
 *
 * @example
 * const search = guardRetriever((query: string) => index.search(query), {
 *   guard,
 *   conversation: chatId,
 *   origin: ({ metadata }) => `file:${metadata.path}`,
 * });
 */
export function guardRetriever<Args extends unknown[], Document>(
  search: (...args: Args) => readonly Document[] | PromiseLike<readonly Document[]>,
  options: RetrieverOptions<NoInfer<Document>, NoInfer<Args>>,
): (...args: Args) => Promise<Document[]> {
  return async (...args) => {
    const { conversation } = openRun(options, args);
    return conversation.labelDocuments(await search(...args), options.origin);
  };
}
