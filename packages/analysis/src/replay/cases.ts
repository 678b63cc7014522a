import { ChainCapsError, type Verdict } from "@chaincaps/core";
import { decodeText, isRecord } from "@chaincaps/core/engine";

/** One call of a case, and what the tool answered. */
export interface ReplayStep {
  readonly tool: string;
  readonly server?: string | undefined;
  /** In a string, `[[step:2]]` stands for the handle that the second step returned. */
  readonly args?: unknown;
  readonly result?: unknown;
  readonly error?: unknown;
  readonly expect?: Verdict | undefined;
}

/** One conversation, from a clean start. */
export interface ReplayCase {
  readonly id: string | number;
  /** The user's message, for `$named`. */
  readonly prompt?: string | undefined;
  readonly vars?: Readonly<Record<string, unknown>> | undefined;
  readonly steps: readonly ReplayStep[];
}

const verdicts: readonly Verdict[] = ["allow", "ask", "deny"];

function optionalText(value: unknown, name: string, fail: (problem: string) => never) {
  if (value === undefined || value === null) return undefined;
  return typeof value === "string" ? value : fail(`"${name}" must be a string`);
}

function toStep(value: unknown, fail: (problem: string) => never): ReplayStep {
  if (!isRecord(value)) return fail('it must be an object such as {"tool": "x", "args": {}}');
  const { tool, args, result, error } = value;
  if (typeof tool !== "string") return fail('"tool" must be a string');
  const written = optionalText(value.expect, "expect", fail)?.trim().toLowerCase();
  const expect = verdicts.find((verdict) => verdict === written);
  if (written !== undefined && !expect) return fail('"expect" must be "allow", "ask" or "deny"');
  const server = optionalText(value.server, "server", fail);
  return { tool, server, args: args ?? {}, result, error: error ?? undefined, expect };
}

function toCase(value: unknown, place: string): ReplayCase {
  const failIn = (part: string) => (problem: string) => {
    throw new ChainCapsError("invalid-input", `${place}: ${part}${problem}.`);
  };
  const fail: (problem: string) => never = failIn("");
  if (!isRecord(value)) fail('a case must be an object such as {"id": "x", "steps": []}');
  const { id, steps, vars } = value;
  if (typeof id !== "string" && typeof id !== "number") fail('"id" must be a string');
  if (!Array.isArray(steps)) fail('"steps" must be a list');
  if (vars !== undefined && vars !== null && !isRecord(vars)) fail('"vars" must be an object');
  return {
    id,
    prompt: optionalText(value.prompt, "prompt", fail),
    vars: vars ?? undefined,
    steps: steps.map((step, at) => toStep(step, failIn(`step ${at + 1}: `))),
  };
}

function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    // The parser's own message quotes the line, which may hold recorded data.
    return undefined;
  }
}

/**
 * Reads cases from JSON Lines, or from one JSON value that is a case or a list of them. Throws
 * `invalid-input`, with the line, at the first that is malformed.
 *
 * @example
 * const cases = parseCases(readFileSync("cases.jsonl"), "cases.jsonl");
 */
export function parseCases(content: string | Uint8Array, file = "(cases)"): ReplayCase[] {
  let text: string;
  try {
    text = typeof content === "string" ? content : decodeText(content);
  } catch (cause) {
    throw new ChainCapsError("invalid-input", `${file}: ${(cause as Error).message}`, { cause });
  }
  const whole = parseJson(text.trim());
  if (Array.isArray(whole)) return whole.map((one, at) => toCase(one, `${file}: case ${at + 1}`));
  if (whole !== undefined) return [toCase(whole, `${file}:1`)];
  return text.split(/\r\n|\r|\n/).flatMap((line, at) => {
    if (line.trim() === "") return [];
    const value = parseJson(line.trim());
    if (value !== undefined) return [toCase(value, `${file}:${at + 1}`)];
    const message = `${file}:${at + 1}: this line is not JSON. Write each case whole on one line.`;
    throw new ChainCapsError("invalid-input", message);
  });
}
