// Recorded cases carry keys of their own, which are ignored. Some were meant to be ours.
import { closest, isRecord } from "@chaincaps/core/engine";

interface Key {
  /** What people write in its place, in lower case and without `_` or `-`. */
  readonly aliases: readonly string[];
  readonly fits: (value: unknown) => boolean;
}

const isText = (value: unknown) => typeof value === "string";
const holdsCalls = (value: unknown) =>
  [isRecord(value) ? (value.steps ?? value) : value]
    .flat()
    .some((one) => isRecord(one) && "tool" in one);

const prompt: Key = {
  aliases: ["user", "usermessage", "userprompt", "message", "say", "says"],
  fits: isText,
};
const steps: Key = {
  aliases: ["calls", "toolcalls", "children", "nested", "substeps", "subagent", "agent"],
  fits: holdsCalls,
};

const keys: Record<"case" | "step", Readonly<Record<string, Key>>> = {
  case: { prompt, steps, vars: { aliases: ["variables"], fits: isRecord } },
  step: {
    prompt,
    steps,
    tool: { aliases: ["name", "toolname"], fits: isText },
    args: { aliases: ["arguments", "input", "params", "parameters"], fits: isRecord },
    result: { aliases: ["output", "returns"], fits: () => true },
    expect: { aliases: ["expected"], fits: isText },
  },
};

const LATER_MESSAGES = 'Put each later message, as "prompt", on the step that follows it';

/** Keys that say something, but not at this level. */
const elsewhere: Record<"case" | "step", Readonly<Record<string, string>>> = {
  case: {
    expect: "Put it on a step",
    prompts: LATER_MESSAGES,
    turns: LATER_MESSAGES,
  },
  step: {
    vars: "Put it on the case",
    isolate: "It belongs in the tool's manifest",
  },
};

function adviceOn(written: string, value: Record<string, unknown>, level: "case" | "step") {
  const known = keys[level];
  if (Object.hasOwn(known, written)) return undefined;
  if (Object.hasOwn(elsewhere[level], written)) return elsewhere[level][written];
  const word = written.toLowerCase().replace(/[_-]/g, "");
  const meant = Object.entries(known).find(([name, { aliases, fits }]) => {
    const isSlip = name.startsWith(word.slice(0, 2)) && closest(word, [name]) !== undefined;
    return !(name in value) && (isSlip || aliases.includes(word)) && fits(value[written]);
  });
  return meant && `Write "${meant[0]}"`;
}

/** What to say of each key that seems to be misspelt or misplaced. */
export function strayKeys(value: Record<string, unknown>, level: "case" | "step"): string[] {
  return Object.keys(value).flatMap((written) => {
    const advice = adviceOn(written, value, level);
    return advice === undefined ? [] : `${JSON.stringify(written)} is ignored here. ${advice}`;
  });
}
