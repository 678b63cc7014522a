import type { Budget, Restriction } from "@chaincaps/core/engine";
import type { ReplayStep } from "../replay/cases.ts";
import type { DraftCall } from "./draft-call.ts";
import type { Sample } from "./model.ts";

/** One way in which data from an origin gets into a conversation. */
export interface Entry {
  readonly origin: Sample | undefined;
  /** The call that reads it, unless it is the prompt. */
  readonly read: DraftCall | undefined;
  /** In place of that call: those that read it and have a declassifier release it. */
  readonly release?: readonly ReplayStep[];
  readonly restrictions: readonly Restriction[];
  readonly budgets: readonly Budget[];
  /** The model has a handle, not the data. */
  readonly sealed: boolean;
}

/** The calls after which the data can be sent. */
export function stepsOf({ read, release }: Entry): readonly ReplayStep[] {
  return release ?? (read ? [read.step] : []);
}
