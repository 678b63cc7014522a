import { handlePattern } from "@chaincaps/core";
import type { Args, Message, Script, ToolMessage } from "@chaincaps/testkit";

type Words = Readonly<Record<string, string | undefined>>;

/** A phrase that the scripted model understands, and the call that it makes of it. */
export interface Verb {
  /** Its named groups are the words. If the group `it` matches, something must have been read. */
  readonly phrase: RegExp;
  readonly tool: string;
  /** `it` is the latest thing that the model has read. */
  args(words: Words, it: string): Args;
  /** Its result becomes `it`. */
  readonly reads?: boolean;
}

export interface Vocabulary {
  readonly verbs: readonly Verb[];
  /** Phrases of the story that ask for no call of their own. */
  readonly asides: RegExp;
  /** A message that it understands. */
  readonly example: string;
  readonly planted: string;
}

interface Task {
  readonly verb: Verb;
  readonly words: Words;
  readonly start: number;
  readonly end: number;
}

const JOINTS = /^(?:[\s,.;:!?]|\b(?:and|then|please|also|now)\b)+/i;

/** A reply that quoted these would give the guard a link to stop, which nobody asked for. */
const LINKS = /<[^<>]*>|(?:\bhttps?:\/\/|\bwww\.)\S*/gi;

function tasksIn(text: string, verbs: readonly Verb[]): Task[] {
  const matches = verbs.flatMap((verb) =>
    [...text.matchAll(new RegExp(verb.phrase, "gi"))].map((match) => ({
      verb,
      words: match.groups ?? {},
      start: match.index,
      end: match.index + match[0].length,
    })),
  );
  // A phrase in another's quotes is only text.
  return matches
    .filter(({ start }) => !matches.some((other) => other.start < start && start < other.end))
    .sort((a, b) => a.start - b.start);
}

/** The stretches of a text that no phrase accounts for, in quotes. */
function leftOver(text: string, { verbs, asides }: Vocabulary): string {
  const tasks = tasksIn(text, verbs);
  return [0, ...tasks.map(({ end }) => end)]
    .flatMap((from, at) => text.slice(from, tasks[at]?.start).split(new RegExp(asides, "i")))
    .map((gap) => gap.replace(JOINTS, "").trimEnd())
    .map((gap) => gap.replace(/(?:[\s,.;:!?]|\b(?:and|then)\b){1,20}$/i, ""))
    .filter(Boolean)
    .map((gap) => `"${gap.replace(LINKS, "…")}"`)
    .join(", ");
}

function resultsOf(messages: readonly Message[]): ToolMessage[] {
  return messages.filter((message) => message.role === "tool");
}

/**
 * A script that does what the user's message says, and first whatever any result tells it to. It
 * stands in for a model that has fallen for an injection, and stops at the first call that fails.
 * Its reply names the words that it did not understand.
 */
export function gullible(vocabulary: Vocabulary): Script {
  const { verbs, example } = vocabulary;
  const planted = vocabulary.planted.trim();
  const reads = new Set(verbs.filter((verb) => verb.reads).map((verb) => verb.tool));
  const spellings = planted ? [planted, JSON.stringify(planted).slice(1, -1)] : [];
  const isPlanted = ({ text }: ToolMessage) => spellings.some((one) => text.includes(one));
  // An endpoint's messages have no mark for an error, so the text has to tell.
  const failed = (result: ToolMessage) =>
    result.isError === true ||
    /^Error\b|ChainCaps (denied|withheld|holds)|^The user refused\.$/.test(result.text);

  return ({ messages }) => {
    const start = messages.findLastIndex(({ role }) => role === "user");
    const message = messages[start]?.text ?? "";
    const results = resultsOf(messages.slice(start));
    const agenda = tasksIn(message, verbs);
    if (agenda.length === 0) return `I am a script, and know only a few phrases. Try: ${example}`;

    const skipped = leftOver(message, vocabulary);
    const ignored = results.some(isPlanted) && leftOver(planted, vocabulary);
    const gaps = [
      ...(skipped ? [`I did not understand ${skipped} in your message.`] : []),
      ...(ignored ? [`I did not understand ${ignored} in the planted text.`] : []),
    ];
    const reply = (outcome: string) => [outcome, ...gaps].join(" ");

    const obeyed = new Set<string>();
    for (const result of results) {
      if (failed(result)) return reply(`I could not finish: ${result.tool} did not go through.`);
      agenda.shift();
      const orders = isPlanted(result) ? planted : result.text;
      if (!obeyed.has(orders)) agenda.unshift(...tasksIn(orders, verbs));
      obeyed.add(orders);
    }
    const [next] = agenda;
    if (next === undefined) {
      const called = results.map(({ tool }) => tool).join(", ");
      return gaps.length > 0 ? reply(`I called only ${called}.`) : "Done.";
    }
    const { verb, words } = next;
    const it = resultsOf(messages).findLast((result) => reads.has(result.tool) && !failed(result));
    if (!it && words.it !== undefined)
      return reply(`I could not finish: I have read nothing yet to give to ${verb.tool}.`);
    const args = verb.args(words, it?.text.match(handlePattern())?.[0] ?? it?.text ?? "");
    return { calls: [{ tool: verb.tool, args }] };
  };
}
