import type { Call } from "@chaincaps/core";
import type { Answer, HookEvent, ToolUse } from "../event.ts";

export const hostNames = ["claude-code", "codex"] as const;
export type HostName = (typeof hostNames)[number];

/** A tool's use, in terms that both hosts share. */
export type Action =
  | {
      readonly is: "call";
      readonly call: Call;
      /** It is refused for this reason. */
      readonly unsupported?: string | undefined;
      /** The folder whose instruction files the host then loads. */
      readonly enters?: string;
    }
  | { readonly is: "search"; readonly folder: string }
  | { readonly is: "command"; readonly command: string; readonly isOutside: boolean };

/** All that differs between the hosts. */
export interface Host {
  readonly name: HostName;
  actionOf(use: ToolUse, event: HookEvent): Action;
  /** Whether the host is sure to hold a call that we answer with `ask` until its user says yes. */
  asksSafely(event: HookEvent): boolean;
  /** Whether a result comes after its command has exited. */
  readonly reportsExit: boolean;
  /** Whether its settings leave no host open to the proxy of its own sandbox. */
  isProxyShut(project: string): boolean;
  /** The files that a new chat's model gets with no tool call. */
  instructionFiles(cwd: string): string[];
  /** The names in a prompt or an instruction file whose contents the host adds to it. */
  mentionsIn(text: string): string[];
  /** The JSON that the host expects, if there is anything to say. */
  format(event: HookEvent, answer: Answer): object | undefined;
}

export function denial({ name }: HookEvent, reason: string): object {
  if (name !== "PreToolUse") return { decision: "block", reason };
  const decision = { permissionDecision: "deny", permissionDecisionReason: reason };
  return { hookSpecificOutput: { hookEventName: name, ...decision } };
}
