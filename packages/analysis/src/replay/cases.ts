import { ChainCapsError, type Verdict } from "@chaincaps/core";
import { decodeText, isRecord } from "@chaincaps/core/engine";
import { parseJson } from "../parse-json.ts";
import { addressOf, referencesIn } from "./address.ts";
import { strayKeys } from "./stray-keys.ts";

/** One call of a case, and what the tool answered. */
export interface ReplayStep {
  readonly tool: string;
  readonly server?: string | undefined;
  /** What the user says before this call. Among a sub-agent's steps, its parent says it. */
  readonly prompt?: string | undefined;
  /**
   * In a string, `[[step:2]]` stands for the handle that the case's second step returned, and
   * `[[step:2/1]]` for that of the first step inside it.
   */
  readonly args?: unknown;
  /** The calls of the sub-agent that this tool runs. They come before its result. */
  readonly steps?: readonly ReplayStep[] | undefined;
  readonly result?: unknown;
  readonly error?: unknown;
  readonly expect?: Verdict | undefined;
}

/** One conversation, from a clean start. */
export interface ReplayCase {
  readonly id: string | number;
  /** The user's first message, for `$named`. */
  readonly prompt?: string | undefined;
  readonly vars?: Readonly<Record<string, unknown>> | undefined;
  readonly steps: readonly ReplayStep[];
}

export interface ParseOptions {
  /** Told, with the line, of what is ignored but seems to be a mistake, such as `expected`. */
  readonly onWarning?: ((message: string) => void) | undefined;
}

const verdicts: readonly Verdict[] = ["allow", "ask", "deny"];

function optionalText(value: unknown, name: string, fail: (problem: string) => never) {
  if (value === undefined || value === null) return undefined;
  return typeof value === "string" ? value : fail(`"${name}" must be a string`);
}

/** One case while it is read. */
interface Reading {
  readonly place: string;
  readonly onWarning: ParseOptions["onWarning"];
  /** The addresses of the steps that have ended so far. */
  readonly ended: Set<string>;
}

function complaints({ place, onWarning }: Reading, address?: string) {
  const at = address === undefined ? `${place}:` : `${place}: step ${address}:`;
  return {
    fail: (problem: string): never => {
      throw new ChainCapsError("invalid-input", `${at} ${problem}.`);
    },
    warn: (problem: string) => onWarning?.(`${at} ${problem}.`),
  };
}

function withoutTool(value: Record<string, unknown>): string {
  if (value.tool !== undefined) return '"tool" must be a string';
  if ("steps" in value) return '"tool" is missing. Name the tool that runs this sub-agent';
  const speaks =
    !("args" in value) && (value.role === "user" || "prompt" in value || "user" in value);
  if (speaks) return 'every step is a call. Put this message, as "prompt", on the step after it';
  return ['"tool" must be a string', ...strayKeys(value, "step")].join(". ");
}

function toStep(value: unknown, address: string, reading: Reading): ReplayStep {
  const { fail, warn } = complaints(reading, address);
  if (!isRecord(value)) return fail('it must be an object such as {"tool": "x", "args": {}}');
  const { tool, result, error } = value;
  if (typeof tool !== "string") return fail(withoutTool(value));
  strayKeys(value, "step").forEach(warn);
  const written = optionalText(value.expect, "expect", fail)?.trim().toLowerCase();
  const expect = verdicts.find((verdict) => verdict === written);
  if (written !== undefined && !expect) return fail('"expect" must be "allow", "ask" or "deny"');
  const server = optionalText(value.server, "server", fail);
  const prompt = optionalText(value.prompt, "prompt", fail);
  const args = value.args ?? {};
  for (const wanted of referencesIn(args).filter((one) => !reading.ended.has(one))) {
    // Where no sub-agent is involved, it may be a recording's own text.
    (`${address}${wanted}`.includes("/") ? fail : warn)(
      `[[step:${wanted}]] names no step that has ended by then. Steps count from the top of the ` +
        "case, so [[step:2/1]] is the first step inside the second",
    );
  }
  const inner = value.steps ?? undefined;
  const steps = inner === undefined ? undefined : toSteps(inner, address, reading);
  reading.ended.add(address);
  const call = { tool, server, args, result, error: error ?? undefined, expect };
  return { ...call, ...(prompt !== undefined && { prompt }), ...(steps && { steps }) };
}

function toSteps(value: unknown, within: string | undefined, reading: Reading): ReplayStep[] {
  if (!Array.isArray(value)) return complaints(reading, within).fail('"steps" must be a list');
  return value.map((step, at) => toStep(step, addressOf(within, at), reading));
}

function toCase(value: unknown, place: string, { onWarning }: ParseOptions): ReplayCase {
  const reading: Reading = { place, onWarning, ended: new Set() };
  const { fail, warn } = complaints(reading);
  if (!isRecord(value)) return fail('a case must be an object such as {"id": "x", "steps": []}');
  const { id, steps, vars } = value;
  if (typeof id !== "string" && typeof id !== "number") return fail('"id" must be a string');
  if (vars !== undefined && vars !== null && !isRecord(vars))
    return fail('"vars" must be an object');
  strayKeys(value, "case").forEach(warn);
  if (Array.isArray(value.prompt))
    return fail('"prompt" must be a string. Put each later one on the step that follows it');
  return {
    id,
    prompt: optionalText(value.prompt, "prompt", fail),
    vars: vars ?? undefined,
    steps: toSteps(steps, undefined, reading),
  };
}

/**
 * Reads cases from JSON Lines, or from one JSON value that is a case or a list of them. Throws
 * `invalid-input`, with the line, at the first that is malformed.
 *
 * @example
 * const cases = parseCases(readFileSync("cases.jsonl"), "cases.jsonl");
 */
export function parseCases(
  content: string | Uint8Array,
  file = "(cases)",
  options: ParseOptions = {},
): ReplayCase[] {
  let text: string;
  try {
    text = typeof content === "string" ? content : decodeText(content);
  } catch (cause) {
    throw new ChainCapsError("invalid-input", `${file}: ${(cause as Error).message}`, { cause });
  }
  const whole = parseJson(text.trim(), file);
  if (Array.isArray(whole))
    return whole.map((one, at) => toCase(one, `${file}: case ${at + 1}`, options));
  if (whole !== undefined) return [toCase(whole, `${file}:1`, options)];
  return text.split(/\r\n|\r|\n/).flatMap((line, at) => {
    if (line.trim() === "") return [];
    const value = parseJson(line.trim(), `${file}:${at + 1}`);
    if (value !== undefined) return [toCase(value, `${file}:${at + 1}`, options)];
    const message = `${file}:${at + 1}: this line is not JSON. Write each case whole on one line.`;
    throw new ChainCapsError("invalid-input", message);
  });
}
