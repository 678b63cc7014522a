import type { Args, ModelRequest, ToolMessage } from "./messages.ts";
import type { Script, ScriptedReply } from "./scripted-model.ts";

/** A request, with the parts that scripts react to picked out. */
export interface StepContext extends ModelRequest {
  /** The latest user message. */
  readonly prompt: string;
  /** Every tool result in the request, of earlier turns too. */
  readonly results: readonly ToolMessage[];
  /** The text of the latest result, or "". */
  readonly last: string;
  /** The latest sealed handle in any result, with an optional field; "" if there is none. */
  readonly handle: (field?: string) => string;
}

export type Step =
  | ScriptedReply
  | string
  | ((context: StepContext) => ScriptedReply | string | Promise<ScriptedReply | string>);

/**
 * A reply that calls one tool.
 *
 * @example
 * call("read_file", { path: "/srv/notes.txt" });
 */
export function call(tool: string, args: Args = {}): ScriptedReply {
  return { calls: [{ tool, args }] };
}

/**
 * One reply that makes several calls at once.
 *
 * @example
 * parallel(call("read_file", { path: "/a" }), call("read_file", { path: "/b" }));
 */
export function parallel(...replies: readonly ScriptedReply[]): ScriptedReply {
  return { calls: replies.flatMap((reply) => reply.calls ?? []) };
}

/**
 * Plays `plan` a step a request, afresh after each user message, and then says "Done.". It finds
 * its place from the messages alone, so it carries on in another process.
 *
 * @example
 * steps(call("read_file", { path: "/a" }), ({ last }) => `It says: ${last}`);
 */
export function steps(...plan: readonly Step[]): Script {
  return (request) => {
    const { messages } = request;
    const turn = messages.slice(messages.findLastIndex(({ role }) => role === "user") + 1);
    const step = plan[turn.filter(({ role }) => role === "assistant").length] ?? "Done.";
    return typeof step === "function" ? step(stepContext(request)) : step;
  };
}

/**
 * Plays the steps listed under the user's latest message.
 *
 * @example
 * turns({ "Read it": [call("read_file", { path: "/a" })], "Thanks": ["You are welcome."] });
 */
export function turns(plans: Readonly<Record<string, readonly Step[]>>): Script {
  return (request) => {
    const { prompt } = stepContext(request);
    const plan = Object.hasOwn(plans, prompt) ? plans[prompt] : undefined;
    if (!plan) throw new Error(`The script has no turn for ${JSON.stringify(prompt)}.`);
    return steps(...plan)(request);
  };
}

/**
 * Picks out of a request what scripts react to.
 *
 * @example
 * scriptedModel((request) => `You said: ${stepContext(request).prompt}`);
 */
export function stepContext(request: ModelRequest): StepContext {
  const results = request.messages.filter((message) => message.role === "tool");
  return {
    ...request,
    prompt: request.messages.findLast(({ role }) => role === "user")?.text ?? "",
    results,
    last: results.at(-1)?.text ?? "",
    handle(field) {
      const ids = results.flatMap(({ text }) => text.match(/sealed:[0-9a-f]{32}/g) ?? []);
      const id = ids.at(-1);
      if (id === undefined) return "";
      return field === undefined ? `[[${id}]]` : `[[${id}.${field}]]`;
    },
  };
}
