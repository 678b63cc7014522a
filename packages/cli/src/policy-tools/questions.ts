import { createInterface } from "node:readline";
import type { Readable, Writable } from "node:stream";
import type { DraftAnswers } from "@chaincaps/analysis";

const questions: readonly [key: keyof DraftAnswers, kind: string, text: string][] = [
  ["folders", "file", "Which folders hold your work?"],
  ["secrets", "file", "Which folders or files are secret, besides .env files and ~/.ssh?"],
  ["repos", "repo", "Which private repositories may your work go to (owner/name)?"],
  ["channels", "slack", "Which Slack channels may it go to (their ids)?"],
  ["mailDomains", "email", "What is your mail domain?"],
];

/** Asks what the tools make it worth asking, and the options have not answered. */
export async function askQuestions(
  given: DraftAnswers,
  kinds: readonly string[],
  { input, output }: { input: Readable; output: Writable },
  defaults: DraftAnswers = {},
): Promise<DraftAnswers> {
  const open = questions.filter(([key, kind]) => kinds.includes(kind) && !given[key]?.length);
  if (open.length === 0) return given;
  output.write(
    "Separate several answers with commas. An empty answer means none, or what is in brackets.\n",
  );
  const terminal = createInterface({ input });
  const lines = terminal[Symbol.asyncIterator]();
  const answers = { ...given };
  for (const [key, , text] of open) {
    output.write(defaults[key]?.length ? `${text} [${defaults[key].join(", ")}] ` : `${text} `);

    const line = await lines.next();
    if (line.done) break;
    answers[key] = line.value
      .split(",")
      .map((answer) => answer.trim().replace(/^(["'])(.*)\1$/, "$2"))
      .filter(Boolean);
  }
  terminal.close();
  return answers;
}
