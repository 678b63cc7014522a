// What reaches the model without being a tool's result narrows Bctx in the same way.
import { type Restriction, unknownOrigin } from "../budget/restriction.ts";
import { answered, type Fact, seen, seenId } from "./facts.ts";
import { isNew, narrow, toKeep } from "./narrow.ts";
import { mayShow } from "./show.ts";
import type { State } from "./state.ts";

/** A message that is about to be sent to the model. */
export type Message =
  | { readonly role: "system" }
  | { readonly role: "user"; readonly text: string }
  | {
      readonly role: "assistant";
      readonly text?: string | undefined;
      readonly callIds?: readonly string[] | undefined;
    }
  | { readonly role: "tool"; readonly callId: string }
  /** Text in a user's role that no user wrote, such as a summary of earlier messages. */
  | { readonly role: "summary"; readonly text: string };

export interface ContextJudgement {
  /** One of the restrictions by which the model may not see it. */
  readonly barredBy: Restriction | undefined;
  /** Whether it brings a restriction that the conversation does not have yet. */
  readonly isNews: boolean;
  readonly facts: readonly Fact[];
}

export function judgeContext(state: State, added: readonly Restriction[]): ContextJudgement {
  return {
    barredBy: added.find((one) => !mayShow(one, "model")),
    isNews: toKeep(state, added).some((one) => isNew(state, one)),
    facts: narrow(state, added),
  };
}

export function isRecorded({ seen: records }: State, message: Message): boolean {
  if (message.role === "system" || message.role === "user") return true;
  if (message.role === "tool") return records.has(seenId.result(message.callId));
  if (message.text?.trim() && !records.has(seenId.text(message.text))) return false;
  if (message.role === "summary" || message.callIds === undefined) return true;
  return message.callIds.every(
    (id) => records.has(seenId.result(id)) || records.has(seenId.call(id)),
  );
}

/** The facts by which a message counts as recorded from then on. */
export function recordsOf(message: Message): Fact[] {
  if (message.role === "tool") return answered(message.callId);
  const texts = "text" in message && message.text ? [seenId.text(message.text)] : [];
  const calls = message.role === "assistant" ? (message.callIds ?? []) : [];
  return [...texts, ...calls.map(seenId.call)].map(seen);
}

/** What a history adds to the budget: a message of which there is no record may be from anywhere. */
export function auditHistory(state: State, messages: readonly Message[]): Restriction[] {
  const roles = messages.filter((message) => !isRecorded(state, message)).map(({ role }) => role);
  return [...new Set(roles)].map((role) => unknownOrigin(`${role}-message`));
}

/** A child may start with a value that is sealed even from the screen. No model may run in it. */
export function mayAskModel({ parent, context }: State): boolean {
  return parent === undefined || context.restrictions.every((one) => mayShow(one, "model"));
}
