import { type Conversation, type Guard, visible } from "@chaincaps/core";
import { hintsFor } from "@chaincaps/core/kit";
import { Recent } from "../relay/recent.ts";
import { Relay } from "../relay/relay.ts";
import { GuardedServer, type Route } from "../relay/state.ts";
import { limits } from "../wire/limits.ts";
import { errorCodes, notification, type RequestId } from "../wire/packet.ts";
import type { Frame } from "../wire/parse.ts";
import { conversationHint } from "./conversation-hints.ts";
import type { ProxyOptions } from "./options.ts";
import { ReplaceableGuard } from "./replaceable-guard.ts";

/** A server rightly says nothing about these for as long as it likes. */
const waitingMethods = new Set(["subscriptions/listen", "tasks/result"]);

/** What the parts of one running proxy share. */
export class ProxyContext {
  readonly guard: Guard;
  readonly options: ProxyOptions;
  readonly messageBytes: number;
  /** Tells a client that the tools which it has listed would now be listed differently. */
  onToolsChanged: (() => void) | undefined;
  readonly #guards: ReplaceableGuard;
  readonly #identity: string;
  readonly #conversations = new Recent<string, Conversation>(1000);
  readonly #relays = new Set<Relay>();
  readonly #servers = new Set<GuardedServer>();
  readonly #timer: NodeJS.Timeout | undefined;

  constructor(guard: Guard, options: ProxyOptions) {
    this.#identity = options.name ?? `unnamed-${fingerprint(options.server)}`;
    this.#guards = new ReplaceableGuard(guard, { name: options.name, identity: this.#identity });
    this.guard = this.#guards.guard;
    this.options = options;
    this.messageBytes = options.messageBytes ?? limits.messageBytes;
    const seconds = options.silenceSeconds ?? limits.silenceSeconds;
    const interval = Math.min(seconds * 250, 1000);
    if (seconds) this.#timer = setInterval(() => this.#failSilent(seconds), interval).unref();
  }

  async replaceGuard(next: Guard): Promise<void> {
    const before = this.#additionsToTools();
    for (const { tool, problem } of await this.#guards.replace(next))
      this.options.warn(visible(`The tool ${tool}: ${problem} It is denied.`));
    if (this.#additionsToTools() !== before) this.onToolsChanged?.();
  }

  openServer(): GuardedServer {
    const { name, elicitation, approvalHint, warn } = this.options;
    const hints = () => this.#hints();
    const server = new GuardedServer({
      guard: this.guard,
      name,
      identity: this.#identity,
      approvals: elicitation === false ? "pause" : "elicit",
      approvalHint,
      get hints() {
        return hints();
      },
      // Only a host that started the proxy itself may say which of its chats a call is from.
      chat: "input" in this.options.client ? (id) => this.#conversation(id) : undefined,
      unnamedHint: "This host needs a proxy that does not split conversations.",
      warn,
    });
    this.#servers.add(server);
    return server;
  }

  async closeServer(server: GuardedServer): Promise<void> {
    this.#servers.delete(server);
    await Promise.all([...server.running].map((call) => call.end()));
  }

  openRelay(server: GuardedServer, id = this.options.conversation): Relay {
    const relay = new Relay(server, this.#conversation(id));
    this.#relays.add(relay);
    return relay;
  }

  async closeRelay(relay: Relay, reason?: string): Promise<void> {
    this.#relays.delete(relay);
    await relay.close(reason);
  }

  /** Finds the conversation of each message that belongs under the conversation `id`. */
  conversations(id = this.options.conversation): Route["conversation"] {
    if (!this.options.splitConversations) return () => this.#conversation(id);
    // The environment is that of one client only if the client started the proxy.
    const env = "input" in this.options.client ? process.env : {};
    return (message) => {
      const hint = conversationHint(message, env);
      return hint === undefined ? undefined : this.#conversation(`${id}/${hint}`);
    };
  }

  /** Passes on what a server sent. `request` is the one whose HTTP response it came in. */
  fromServer(
    relay: Relay,
    frame: Frame,
    routes: Parameters<Relay["fromServer"]>[1],
    request?: RequestId,
  ): Promise<unknown> {
    if ("packets" in frame) {
      const [only] = frame.packets;
      if (only && !frame.batch) return relay.fromServer(only, routes);
      return Promise.all(frame.packets.map((packet) => relay.fromServer(packet, routes)));
    }
    const { reason, oversized, id = request } = frame.fault;
    this.options.warn(`dropped a message from the server that ${reason}.`);
    // Servers do print banners and logs by mistake, but an overlong line is somebody's answer.
    const suspects = id === undefined ? (oversized ? this.#awaited(relay) : []) : [id];
    const message = `The server's answer ${reason}.`;
    return Promise.all(suspects.map((each) => relay.fail(each, errorCodes.internal, message)));
  }

  async close(): Promise<void> {
    clearInterval(this.#timer);
    await Promise.all([...this.#relays].map((relay) => this.closeRelay(relay)));
    await Promise.all([...this.#servers].map((server) => this.closeServer(server)));
  }

  #hints() {
    return hintsFor({ guard: this.guard, hints: this.options.hints }, { userMessages: false });
  }

  /** What the policy puts into the tools that have been listed. */
  #additionsToTools(): string {
    const [hints, server] = [this.#hints(), this.options.name];
    const tools = [...this.#servers].flatMap(({ listed }) => [...listed.keys()]);
    return JSON.stringify(
      tools.map((tool) => [this.guard.seals, hints?.forTool({ tool, server })]),
    );
  }

  #conversation(id: string): Conversation {
    const known = this.#conversations.get(id);
    if (known) return known;
    const conversation = this.guard.conversation(id, { vars: this.options.vars });
    this.#conversations.set(id, conversation);
    return conversation;
  }

  #awaited(relay: Relay, silentSince = Infinity): RequestId[] {
    return [...relay.open.values()]
      .filter(({ sent, answered, method }) => sent && !answered && !waitingMethods.has(method))
      .filter(({ heard }) => heard < silentSince)
      .map(({ id }) => id);
  }

  #failSilent(seconds: number): void {
    const message = `The server said nothing about this request for ${seconds} s.`;
    for (const relay of this.#relays) {
      for (const id of this.#awaited(relay, Date.now() - seconds * 1000)) {
        const route = relay.open.get(id)?.route;
        void relay.fail(id, errorCodes.timeout, message).then(() => {
          route?.abandon?.(id);
          return route?.toServer(notification("notifications/cancelled", { requestId: id }));
        });
      }
    }
  }
}

// FNV-1a. It keeps unnamed servers' pinned definitions apart, and is no secret or proof.
function fingerprint(server: ProxyOptions["server"]): string {
  const parts =
    "url" in server ? [server.url.origin, server.url.pathname] : [server.command, ...server.args];
  let hash = 0x811c9dc5;
  for (const byte of new TextEncoder().encode(parts.join("\0")))
    hash = Math.imul(hash ^ byte, 0x01000193);
  return (hash >>> 0).toString(16).padStart(8, "0");
}
