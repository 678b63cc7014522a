import type { Conversation, Guard } from "@chaincaps/core";
import type { Chat } from "./chats.ts";
import type { HookEvent } from "./event.ts";
import type { Host } from "./hosts/host.ts";
import type { Runs } from "./shell/runs.ts";

/** All that the handling of one event needs. */
export interface Scene {
  readonly host: Host;
  readonly event: HookEvent;
  readonly chat: Chat;
  readonly guard: Guard;
  readonly conversation: Conversation;
  readonly runs: Runs;
  /** The program and arguments that start the launcher. */
  readonly launcher: readonly string[];
  /** Tells a person how to answer a call that waits. */
  readonly approvalHint: (id: string) => string;
}
