// One hook event. Claude Code and Codex send the same shape.
import { isAbsolute } from "node:path";
import { ChainCapsError } from "@chaincaps/core";
import { isRecord } from "@chaincaps/core/engine";

export type Input = Readonly<Record<string, unknown>>;

export interface HookEvent {
  readonly name: string;
  readonly session: string;
  readonly cwd: string;
  readonly fields: Input;
}

export interface ToolUse {
  readonly id: string;
  readonly tool: string;
  readonly input: Input;
}

/** What a hook can say. With none of these, the host decides as it would without us. */
export interface Answer {
  readonly deny?: string;
  /** Has the host ask its user. */
  readonly ask?: string;
  /** The call runs with this in place of its own input. */
  readonly input?: Input;
  /** Tells the model something beside the result. */
  readonly note?: string;
  /** After a call: the model gets this in place of the result. */
  readonly replace?: { readonly message: string; readonly response: unknown };
}

function bad(problem: string): ChainCapsError {
  return new ChainCapsError("invalid-input", `The hook's input ${problem}.`);
}

export function textAt(fields: Input, key: string): string | undefined {
  const value = fields[key];
  return typeof value === "string" && value !== "" ? value : undefined;
}

export function valueAt(root: unknown, path: readonly (string | number)[]): unknown {
  const step = (value: unknown, key: string | number) =>
    isRecord(value) || Array.isArray(value) ? (Reflect.get(value, key) as unknown) : undefined;
  return path.reduce(step, root);
}

export function requireText(fields: Input, key: string): string {
  const value = textAt(fields, key);
  if (value === undefined) throw bad(`has no text under "${key}"`);
  return value;
}

export function parseFields(text: string): Input {
  let fields: unknown;
  try {
    fields = JSON.parse(text);
  } catch {
    // The parser's message would quote the input.
    throw bad("is not JSON");
  }
  if (!isRecord(fields)) throw bad("is not an object");
  return fields;
}

export function parseEvent(text: string): HookEvent {
  const fields = parseFields(text);
  const [name, session] = [
    requireText(fields, "hook_event_name"),
    requireText(fields, "session_id"),
  ];
  const cwd = requireText(fields, "cwd");
  if (!isAbsolute(cwd)) throw bad('has a "cwd" that is not absolute');
  return { name, session, cwd, fields };
}

export function toolUseOf({ fields }: HookEvent): ToolUse {
  const { tool_input: input } = fields;
  if (!isRecord(input)) throw bad('has no object under "tool_input"');
  return { id: requireText(fields, "tool_use_id"), tool: requireText(fields, "tool_name"), input };
}
