import { ChainCapsError, type Guard } from "@chaincaps/core";
import { refuseUnguarded } from "@chaincaps/core/kit";

const guarded = new WeakSet<object>();

export function markGuarded(target: object, what: string): void {
  if (guarded.has(target)) throw new ChainCapsError("invalid-input", `${what} is already guarded.`);
  guarded.add(target);
}

/** An agent or a workflow runs tools of its own, which its caller's guard cannot see. */
export function requireGuarded(
  guard: Guard,
  kind: "agent" | "workflow",
  name: string,
  target: object,
) {
  if (guarded.has(target)) return;
  const entry = kind === "agent" ? "guardAgent" : "guardWorkflow";
  refuseUnguarded(
    guard,
    `The ${kind} "${name}" would run its tools unchecked. Pass it to ${entry} too.`,
  );
}

export function unsupported(message: string): ChainCapsError {
  return new ChainCapsError("unsupported", message);
}

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null;
}
