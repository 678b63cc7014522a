import { limits } from "../wire/limits.ts";
import type { RequestId } from "../wire/packet.ts";

/**
 * A connection's unanswered requests, which are limited in number and in bytes. Some servers answer
 * request 2 as "2", which the official clients accept, so the two are one id here.
 */
export class OpenRequests<Request extends { readonly size: number }> extends Map<
  RequestId,
  Request
> {
  #bytes = 0;

  get isFull(): boolean {
    return this.size >= limits.openRequests || this.#bytes >= limits.openBytes;
  }

  override has(id: RequestId): boolean {
    return super.has(String(id));
  }

  override get(id: RequestId): Request | undefined {
    return super.get(String(id));
  }

  override set(id: RequestId, request: Request): this {
    this.delete(id);
    this.#bytes += request.size;
    return super.set(String(id), request);
  }

  override delete(id: RequestId): boolean {
    this.#bytes -= this.get(id)?.size ?? 0;
    return super.delete(String(id));
  }
}
