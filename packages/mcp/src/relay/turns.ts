import type { Conversation, Guard } from "@chaincaps/core";

// A conversation's messages are judged one at a time, in order of arrival, across all servers of
// a guard; and a result is labelled only after those that arrived before it. So the verdicts of
// parallel calls do not depend on which tool is fastest.
const lastTurns = new WeakMap<Guard, Map<string, Promise<void>>>();

export interface Turn {
  /** Nothing if no other is ahead. */
  readonly ready: Promise<void> | undefined;
  /** May be called early, and more than once. */
  readonly leave: () => void;
}

export function takeTurn(guard: Guard, { id }: Conversation): Turn {
  const turns = lastTurns.get(guard) ?? new Map<string, Promise<void>>();
  lastTurns.set(guard, turns);
  const ready = turns.get(id);
  const { promise, resolve } = Promise.withResolvers<undefined>();
  turns.set(id, promise);
  const pass = () => {
    if (turns.get(id) === promise) turns.delete(id);
    resolve(undefined);
  };
  return { ready, leave: ready ? () => void ready.then(pass) : pass };
}

/** Resolves once every message that has arrived so far is judged. */
export function turnsTaken(guard: Guard, { id }: Conversation): Promise<void> | undefined {
  return lastTurns.get(guard)?.get(id);
}
