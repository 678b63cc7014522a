import {
  type Admitted,
  ChainCapsError,
  type Conversation,
  type Guard,
  type Hints,
  type ToolDefinition,
} from "@chaincaps/core";
import { type HostCall, Run } from "@chaincaps/core/kit";
import type { JsonObject, Message, Packet, RequestId } from "../wire/packet.ts";
import type { OpenRequests } from "./open-requests.ts";
import { Recent } from "./recent.ts";
import type { RunningCall } from "./running-call.ts";

/** The way by which a message came, and so the way on and back. */
export interface Route {
  /** The conversation of a client's message, or nothing if it should name one and does not. */
  conversation(message: Message): Conversation | undefined;
  toClient(packet: Packet): Promise<void> | undefined;
  /** Never rejects: a route that cannot deliver a request fails it on the relay. */
  toServer(packet: Packet, admitted?: Admitted): Promise<void> | undefined;
  /** The request was cancelled, and will get no response. */
  abandon?(id: RequestId): void;
}

export interface ServerOptions {
  readonly guard: Guard;
  /** The server's name in the policy. */
  readonly name: string | undefined;
  /** Under what its definitions are pinned. With neither this nor a name, they are not. */
  readonly identity?: string | undefined;
  /** What `ask` does: deny, wait for an answer given elsewhere, or also ask through the client. */
  readonly approvals: "deny" | "pause" | "elicit";
  /** Tells a person how to answer a call that waits. */
  readonly approvalHint?: string | undefined;
  /** Tells a person what to do about a call that names no conversation. */
  readonly unnamedHint: string;
  /** The conversation of a chat that a host's hook keeps. Without this, none is joined. */
  readonly chat?: ((id: string) => Conversation) | undefined;
  /** For the descriptions of its tools, and its instructions. */
  readonly hints?: Hints | undefined;
  readonly approver?: () => string | undefined;
  readonly onWarning?: ((message: string) => void) | undefined;
  readonly onUnguarded?: ((tools: string[]) => void) | undefined;
  /** Gets notes for the operator. None holds message content. */
  readonly warn: (message: string) => void;
}

/** An approval that a client is asking for, and what the server's own round had put in the call. */
export interface ApprovalRound {
  readonly requestId: string;
  readonly requestState: unknown;
  readonly inputResponses: unknown;
}

/** What all connections to one server share, since without sessions any may carry a follow-up. */
export class GuardedServer {
  readonly options: ServerOptions;
  readonly running = new Set<RunningCall>();
  readonly tasks = new Recent<string, RunningCall>(10_000, (call) => void call.end());
  readonly approvalRounds = new Recent<string, ApprovalRound>(1000);
  /** Cursors that the server made itself, so sending one back tells it nothing. */
  readonly cursors = new Recent<string, true>(1000);
  /** The entries of the tool list that is being paged through, by name. */
  readonly listed = new Recent<string, readonly ToolDefinition[]>(10_000);

  /** Whether the guard knows which of its tools earlier runs have held. */
  reviewed = false;
  /** How many notifications and requests it has sent. */
  arrivals = 0;

  constructor(options: ServerOptions) {
    if (options.name?.includes("/")) {
      const message =
        'A server\'s name cannot hold "/", which ends it in a policy. Write "-" instead.';
      throw new ChainCapsError("invalid-input", message);
    }
    this.options = options;
  }

  runIn(conversation: Conversation): Run {
    const { guard, approvals, approver } = this.options;
    return new Run(conversation, {
      guard,
      approvals: approvals === "deny" ? "deny" : "pause",
      approver: () => approver?.() ?? "MCP client",
    });
  }
}

/** A client's request, from its arrival to its response. */
export interface OpenRequest {
  readonly id: RequestId;
  readonly method: string;
  readonly route: Route;
  conversation: Conversation;
  /** Set if a host's hook has admitted this very call. */
  admittedAs?: HostCall["admittedAs"] | undefined;
  readonly size: number;
  packet: Packet;
  /** Whether the server has it. */
  sent: boolean;
  cancelled: boolean;
  /** Whether its response has arrived, though it may still be waiting for its label. */
  answered?: boolean;
  /** When the server last said anything about it. */
  heard: number;
  /** The admitted call whose label its outcomes get. */
  call?: RunningCall | undefined;
  /** Set if the call only stands in for a check, so that only an error can bring anything back. */
  labelsErrorsOnly?: boolean;
  /** Stops whatever the request is waiting for on our side. */
  interrupt?: (() => void) | undefined;
}

/** The state of one connection, within which request ids are unique. */
export interface Connection {
  readonly server: GuardedServer;
  readonly open: OpenRequests<OpenRequest>;
  /** The ids, as text, of those given up after they were sent: the server may still answer them. */
  readonly cancelled: Recent<string, true>;
  /** Given up with no label. What they read counts only if a later message could carry it. */
  readonly unlabelled: Set<RunningCall>;
  /** Our own questions to the client, by id. */
  readonly questions: Map<RequestId, (reply: Message | undefined) => void>;
  /** The server's questions to the client: their method and the calls behind them, by id. */
  readonly serverQuestions: Recent<RequestId, { method: string; causes: readonly RunningCall[] }>;
  /** For messages that name no conversation: that of the latest request. */
  conversation: Conversation;
  clientCapabilities: JsonObject;
  /** The server has handled data that the model may not see, and a log line could repeat it. */
  hushed: boolean;
}
