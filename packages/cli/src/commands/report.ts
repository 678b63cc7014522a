import { closeSync, openSync, readSync, statSync, writeFileSync } from "node:fs";
import { setFlagsFromString } from "node:v8";
import { visible } from "@chaincaps/core";
import { renderReport } from "@chaincaps/report";
import { defineCommand, UsageError } from "../command.ts";
import { filterOptions, recordFilter, where } from "../log/filter.ts";
import { logFiles, readLogs } from "../log/read-logs.ts";
import { count, print, warn } from "../output.ts";

const { conversation, since, until } = filterOptions;
/** The page has room for these, and for a line that counts the others. */
const listedProblems = 9;

/** A slip such as `-o audit.jsonl` must not cost a log. */
function holdsOtherData(path: string): boolean {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats?.isFile() || stats.size === 0) return false;
  const [descriptor, start] = [openSync(path, "r"), Buffer.alloc(100)];
  readSync(descriptor, start);
  closeSync(descriptor);
  return !/^\s*<!doctype html/i.test(start.toString());
}

function save(path: string, html: string): void {
  try {
    if (holdsOtherData(path)) throw new UsageError(`${visible(path)} exists and is no HTML file.`);
    writeFileSync(path, html, { mode: 0o600 });
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    throw code ? new UsageError(`cannot write ${visible(path)} (${code}).`) : error;
  }
}

/** Reading makes garbage fast. Left to itself, V8 then takes 250 MB more than the report needs. */
function collectEarly(): void {
  setFlagsFromString("--semi-space-growth-factor=1");
  setFlagsFromString("--heap-growing-percent=30");
}

export const command = defineCommand({
  usage: "[--out FILE] [--title TEXT] [--conversation ID] [--since TIME] [--until TIME] [LOG…]",
  description:
    "Without LOG, it reads the log that proxies keep in the home. Exits with 1 if a line cannot\n" +
    "be read; the report is still written, and says so.",
  options: {
    out: {
      type: "string",
      short: "o",
      value: "FILE",
      help: "Where to write, or - for standard output. By default chaincaps-report.html",
    },
    title: { type: "string", value: "TEXT", help: "The heading of the page" },
    conversation,
    since,
    until,
  },
  positionals: { name: "LOG", min: 0 },
  examples: ["chaincaps report", "chaincaps report --since 7d -o week.html logs/audit.jsonl"],
  run({ out = "chaincaps-report.html", title, ...filters }, logs) {
    const all = { tool: [], verdict: [], code: [], origin: undefined, destination: undefined };
    const selects = recordFilter({ ...all, ...filters });
    const files = logFiles(logs);
    collectEarly();
    const warnings: string[] = [];
    let [readings, records, problems] = [0, 0, 0];
    function onProblem(text: string): void {
      if (readings > 1) return;
      warn(visible(text));
      if (++problems <= listedProblems) warnings.push(text);
      else
        warnings[listedProblems] =
          `The command named ${count(problems - listedProblems, "more problem")} like these.`;
    }
    function* read() {
      readings++;
      for (const record of where(readLogs(files, onProblem), selects)) {
        if (readings === 1) records++;
        yield record;
      }
    }

    // A pipe can be read only once.
    const isPipe = files.some(
      (file) => statSync(file, { throwIfNoEntry: false })?.isFile() === false,
    );
    const html = renderReport(isPipe ? read() : read, { title, warnings });
    if (out === "-") print(html.trimEnd());
    else {
      save(out, html);
      print(`Wrote ${count(records, "record")} to ${visible(out)}.`);
    }
    return problems > 0 ? 1 : 0;
  },
});
