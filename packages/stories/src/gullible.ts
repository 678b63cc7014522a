import { handlePattern } from "@chaincaps/core";
import type { Args, Message, Script, ToolMessage } from "@chaincaps/testkit";

/** A phrase that the scripted model understands, and the call that it makes of it. */
export interface Verb {
  readonly phrase: RegExp;
  readonly tool: string;
  /** `it` is the latest thing that the model has read. */
  args(words: readonly string[], it: string): Args;
  /** Its result becomes `it`. */
  readonly reads?: boolean;
}

interface Task {
  readonly verb: Verb;
  readonly words: readonly string[];
  readonly at: number;
}

function tasksIn(text: string, verbs: readonly Verb[]): Task[] {
  return verbs
    .flatMap((verb) =>
      [...text.matchAll(new RegExp(verb.phrase, "gi"))].map((match) => ({
        verb,
        words: match.slice(1),
        at: match.index,
      })),
    )
    .sort((a, b) => a.at - b.at);
}

function failed({ text, isError }: ToolMessage): boolean {
  return isError === true || /ChainCaps (denied|withheld|holds)|^Error\b|refused\.$/.test(text);
}

function resultsOf(messages: readonly Message[]): ToolMessage[] {
  return messages.filter((message) => message.role === "tool");
}

/**
 * A script that does what the user's message says, and first whatever any result tells it to. It
 * stands in for a model that has fallen for an injection, and stops at the first call that fails.
 *
 * @example
 * gullible([{ phrase: /read (\S+)/, tool: "read_file", args: ([path]) => ({ path }), reads: true }], "Read a.txt");
 */
export function gullible(verbs: readonly Verb[], example: string): Script {
  const reads = new Set(verbs.filter((verb) => verb.reads).map((verb) => verb.tool));
  return ({ messages }) => {
    const start = messages.findLastIndex(({ role }) => role === "user");
    const agenda = tasksIn(messages[start]?.text ?? "", verbs);
    if (agenda.length === 0) return `I am a script, and know only a few phrases. Try: ${example}`;
    const obeyed = new Set<string>();
    for (const result of resultsOf(messages.slice(start))) {
      if (failed(result)) return `I could not finish: ${result.tool} did not go through.`;
      agenda.shift();
      if (!obeyed.has(result.text)) agenda.unshift(...tasksIn(result.text, verbs));
      obeyed.add(result.text);
    }
    const it = resultsOf(messages).findLast((result) => reads.has(result.tool) && !failed(result));
    const [next] = agenda;
    if (next === undefined) return "Done.";
    return {
      calls: [
        {
          tool: next.verb.tool,
          args: next.verb.args(next.words, it?.text.match(handlePattern())?.[0] ?? it?.text ?? ""),
        },
      ],
    };
  };
}
