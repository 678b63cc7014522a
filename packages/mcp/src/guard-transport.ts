import { type Conversation, isChainCapsError } from "@chaincaps/core";
import { hintsFor, openRun, type RunOptions, valueFor } from "@chaincaps/core/kit";
import { Relay } from "./relay/relay.ts";
import { GuardedServer, type Route } from "./relay/state.ts";
import { isObject, isRequest, type Message } from "./wire/packet.ts";

/** What is needed of a transport. Those of the MCP SDK, 1.x and 2.x, all have it. */
export interface McpTransport {
  start(): Promise<void>;
  send(message: never, options?: never): Promise<void>;
  close(): Promise<void>;
}

/** The public members of the transport that was wrapped. */
export type GuardedTransport<Transport> = { [Member in keyof Transport]: Transport[Member] };

/**
 * For a client that serves many, `conversation` and `vars` can be functions, called on each request.
 * With `approvals: "pause"`, a client that supports elicitation asks its user; for any other, the
 * request waits in `guard.approvals`.
 */
export interface AdapterOptions extends Omit<RunOptions<void>, "reply" | "providerTools"> {
  /** The server's name in the policy. Tool definitions are pinned only for a server with a name. */
  readonly server?: string | undefined;
}

/** Another name for {@link AdapterOptions}. */
export type GuardTransportOptions = AdapterOptions;

interface SendOptions {
  readonly requestSignal?: AbortSignal | undefined;
  readonly onRequestStreamEnd?: (() => void) | undefined;
}

interface Ends {
  send(message: Message, options?: SendOptions): Promise<void>;
  close(): Promise<void>;
  onmessage?: ((message: Message, extra?: unknown) => void) | undefined;
  onerror?: ((error: unknown) => void) | undefined;
  onclose?: (() => void) | undefined;
}

/**
 * Puts the guard between an MCP client and its transport. Give the result to `client.connect`,
 * and use the original no more.
 *
 * @example
 * const guard = createGuard({ policy: "chaincaps.yaml" });
 * await client.connect(guardTransport(transport, { guard, conversation: chatId }));
 */
export function guardTransport<Transport extends McpTransport>(
  transport: Transport,
  options: AdapterOptions,
): GuardedTransport<Transport> {
  const { guard } = options;
  const inner = transport as McpTransport as Ends;
  const server = new GuardedServer({
    guard,
    name: options.server,
    approvals: options.approvals === "pause" ? "elicit" : "deny",
    unnamedHint: "The `conversation` or `vars` function given to guardTransport failed.",
    hints: hintsFor(options),
    approver: () => valueFor(options.approver, undefined),
    onWarning: options.onWarning,
    onUnguarded: options.onUnguarded,
    warn: (message) => console.warn(`ChainCaps: ${message}`),
  });
  const relay = new Relay(server, handshakeConversation(options));

  const deliver: Route["toClient"] = ({ message }) => {
    outer.onmessage?.(message);
    return undefined;
  };
  const unsolicited: Route = {
    conversation: () => undefined,
    toClient: deliver,
    toServer: ({ message }) =>
      inner.send(message).catch((error: unknown) => outer.onerror?.(error)),
  };

  async function send(original: Message, sendOptions?: SendOptions): Promise<void> {
    if (!isObject(original))
      throw new TypeError("A guarded transport sends one message at a time.");
    // The copy is what is judged and what is sent, whatever the caller does with its object.
    const message = JSON.parse(JSON.stringify(original)) as Message;
    const id = isRequest(message) ? message.id : undefined;
    const { requestSignal, onRequestStreamEnd } = sendOptions ?? {};
    // The response that came before the end of its stream is still being labelled.
    const passed = onRequestStreamEnd
      ? { ...sendOptions, onRequestStreamEnd: () => void relay.flushed().then(onRequestStreamEnd) }
      : sendOptions;
    let thrown: { error: unknown } | undefined;

    const route: Route = {
      conversation: () => (id === undefined ? guard.current() : conversationOfRequest()),
      toClient: deliver,
      async toServer(packet, admitted) {
        const forward = () => inner.send(packet.message, passed);
        try {
          await (admitted ? admitted.enter(forward) : forward());
        } catch (error) {
          if (id === undefined || (await relay.mayShowFailure(id, error))) thrown = { error };
        }
      },
    };
    const relayed = relay.fromClient({ message }, route);
    if (id !== undefined) {
      if (requestSignal?.aborted) void relay.cancel(id);
      requestSignal?.addEventListener("abort", () => void relay.cancel(id), { once: true });
    }
    await relayed;
    if (thrown) throw thrown.error;
  }

  function conversationOfRequest() {
    try {
      return openRun(options, undefined).conversation;
    } catch (error) {
      if (isChainCapsError(error) && error.code !== "missing-conversation") throw error;
      return undefined;
    }
  }

  let closed: Promise<void> | undefined;
  const outer: Ends = {
    send,
    async close() {
      await inner.close();
      await closed;
    },
    onmessage: inner.onmessage,
    onerror: inner.onerror,
    onclose: inner.onclose,
  };
  inner.onmessage = (message) => void relay.fromServer({ message }, { fallback: unsolicited });
  inner.onerror = (error) => outer.onerror?.(error);
  inner.onclose = () => {
    closed = relay.close().then(() => outer.onclose?.());
  };
  return overlay(transport, outer);
}

function handshakeConversation(options: AdapterOptions): Conversation {
  const { guard, conversation, vars } = options;
  if (conversation === undefined) return openRun(options, undefined).conversation;
  // A function may have no id to give until the first call.
  if (typeof conversation === "function") return guard.conversation(`mcp-${crypto.randomUUID()}`);
  return guard.conversation(conversation, { vars: valueFor(vars, undefined) });
}

/** `members` in front of `base`, whose other members (`sessionId`, `finishAuth`, …) show through. */
function overlay<Base extends object>(base: Base, members: object): Base {
  return new Proxy(members, {
    has: (_, key) => key in members || key in base,
    get(_, key) {
      if (key in members) return Reflect.get(members, key) as unknown;
      const value = Reflect.get(base, key) as unknown;
      return typeof value === "function" ? (value.bind(base) as unknown) : value;
    },
    set: (_, key, value) =>
      Reflect.set(key in members || key === "start" ? members : base, key, value),
  }) as Base;
}
