import type { Readable, Writable } from "node:stream";
import type { Guard } from "@chaincaps/core";
import type { ServerCommand } from "./server-process.ts";

/** A response with the status 401 or 403. */
export interface Refusal {
  readonly status: number;
  /** Its `WWW-Authenticate` header, or an empty text. */
  readonly challenge: string;
}

/** A server that speaks Streamable HTTP. */
export interface ServerAddress {
  readonly url: URL;
  /** Sent with every request, in place of the client's own of the same name. */
  readonly headers?: Readonly<Record<string, string>> | undefined;
  /**
   * Gives the bearer token for a request that has no `Authorization` header. After a 401 it is
   * called with the one that was `refused`, and if it gives another, the request is sent once more.
   */
  readonly token?: ((refused?: string) => Promise<string | undefined>) | undefined;
  /** Tells a person what to do about a refusal. The client gets these words, and so does `warn`. */
  readonly advice?: ((refusal: Refusal) => string | undefined) | undefined;
}

/** A client on a pair of streams. */
export interface StdioClient {
  readonly input: Readable;
  readonly output: Writable;
}

/** Clients that speak Streamable HTTP. */
export interface Listener {
  /** A loopback address. */
  readonly host: "127.0.0.1" | "::1";
  /** 0 picks a free one. */
  readonly port: number;
  /** A header that your own gateway sets. Each value is the id of a conversation. */
  readonly conversationHeader?: string | undefined;
  /** Names that `Host` and `Origin` may have, besides those of loopback. */
  readonly allowedHosts?: readonly string[] | undefined;
  readonly onListening?: ((url: string) => void) | undefined;
}

export interface RunningProxy {
  /**
   * Judges from now on with another guard on the same store, such as one with an edited policy.
   * A call that is running ends under the guard that admitted it. If this rejects, nothing has changed.
   */
  replaceGuard(guard: Guard): Promise<void>;
}

export interface ProxyOptions {
  readonly server: ServerCommand | ServerAddress;
  readonly client: StdioClient | Listener;
  /** The server's name in the policy. */
  readonly name?: string | undefined;
  readonly conversation: string;
  /** Gives each conversation id that the host sends a budget of its own. */
  readonly splitConversations?: boolean | undefined;
  readonly vars?: Readonly<Record<string, unknown>> | undefined;
  /** Whether to ask for approvals through clients that can. True by default. */
  readonly elicitation?: boolean | undefined;
  /** Tells the model which reads close which destinations. */
  readonly hints?: boolean | undefined;
  /** Tells a person how to answer a call that waits. */
  readonly approvalHint?: string | undefined;
  /** How long the server may say nothing about a request; 0 is for ever. */
  readonly silenceSeconds?: number | undefined;
  readonly messageBytes?: number | undefined;
  /** Gets notes for the operator. None holds message content. */
  readonly warn: (message: string) => void;
  /** Called once the guard is open. */
  readonly onStart?: ((proxy: RunningProxy) => void) | undefined;
  /** Shuts the proxy down, and the server with it. */
  readonly signal?: AbortSignal | undefined;
}

/** Why a proxy stopped, unless it was told to or its client left. */
export interface ProxyEnd {
  readonly failure?: string;
}
