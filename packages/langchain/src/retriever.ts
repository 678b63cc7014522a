import { guardRetriever as guardSearch, type RetrieverOptions } from "@chaincaps/core/kit";
import type { DocumentInterface } from "@langchain/core/documents";
import { BaseRetriever } from "@langchain/core/retrievers";
import {
  ensureConfig,
  type RunnableConfig,
  type RunnableInterface,
} from "@langchain/core/runnables";
import { unobserved } from "./internals.ts";
import { type CallContext, runOf } from "./options.ts";

type Retriever = RunnableInterface<string, DocumentInterface[]>;
type Options<Context> = RetrieverOptions<DocumentInterface, CallContext<Context>>;

/** A retriever is not told its call's config, so each call gets one that knows it. */
class GuardedRetriever<Context> extends BaseRetriever {
  lc_namespace = ["chaincaps"];
  readonly #inner: Retriever;
  readonly #options: Options<Context>;
  readonly #config: RunnableConfig | undefined;

  constructor(inner: Retriever, options: Options<Context>, config?: RunnableConfig) {
    super();
    this.#inner = inner;
    this.#options = options;
    this.#config = config;
  }

  override invoke(query: string, config?: RunnableConfig): Promise<DocumentInterface[]> {
    if (this.#config) return super.invoke(query, config);
    return new GuardedRetriever(this.#inner, this.#options, ensureConfig(config)).invoke(
      query,
      config,
    );
  }

  override async _getRelevantDocuments(query: string): Promise<DocumentInterface[]> {
    const config = this.#config ?? ensureConfig();
    const { conversation } = runOf(this.#options, config, undefined);
    // With no callbacks, or a stream of events would carry the documents that are dropped.
    const found = await unobserved(config, (quiet) => this.#inner.invoke(query, quiet));
    return conversation.labelDocuments(found, this.#options.origin);
  }
}

/**
 * Wraps a retriever, such as a vector store's `asRetriever()`, and returns a retriever.
 * Documents that the model may not see are dropped, and the others narrow the conversation.
 *
 * @example
 * const retriever = guardRetriever(store.asRetriever(), {
 *   guard,
 *   origin: ({ metadata }) => `file:${metadata.source}`,
 * });
 */
export function guardRetriever<Context = unknown>(
  retriever: Retriever,
  options: Options<Context>,
): BaseRetriever;
/** The same for a function that searches. */
export function guardRetriever<Args extends unknown[], Document>(
  search: (...args: Args) => readonly Document[] | PromiseLike<readonly Document[]>,
  options: RetrieverOptions<NoInfer<Document>, NoInfer<Args>>,
): (...args: Args) => Promise<Document[]>;
export function guardRetriever(retriever: object, options: object): unknown {
  return typeof retriever === "function"
    ? guardSearch(retriever as () => never[], options as RetrieverOptions<never, []>)
    : new GuardedRetriever(retriever as Retriever, options as Options<unknown>);
}
