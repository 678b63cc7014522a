// One process runs every example of the manual, so that each framework loads once.
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { pathToFileURL } from "node:url";
import { loadPolicy, parsePolicy } from "@chaincaps/core";
import { commands } from "../../cli/src/command-table.ts";
import { parseArguments } from "../../cli/src/parse-arguments.ts";
import { runCli } from "../../cli/src/run-cli.ts";
import { argumentsOf, linesOf } from "./docs.test-helpers.ts";

const loadAsPolicy = ({ file, code }) => (file ? loadPolicy(file) : parsePolicy(code));

const languages = {
  ts: ({ program }) => import(pathToFileURL(program).href),
  yaml: loadAsPolicy,
  json(example) {
    const { version, sources, extends: base } = JSON.parse(example.code);
    if (version && (sources ?? base)) loadAsPolicy(example);
  },
  jsonl: ({ code }) => linesOf(code).map((line) => JSON.parse(line)),
  async sh({ code }) {
    for (const line of linesOf(code)) {
      const args = argumentsOf(line);
      if (!args) throw new Error(`Only chaincaps commands can run here, not: ${line}`);
      if ((await runCli(args)) > 1) throw new Error(`This failed: ${line}`);
    }
  },
};

const environment = { ...process.env };

const jobs = {
  async example({ folder, ...example }) {
    const { file, code, language } = example;
    for (const name of Object.keys(process.env)) Reflect.deleteProperty(process.env, name);
    Object.assign(process.env, environment, {
      HOME: join(folder, "home"),
      CHAINCAPS_HOME: join(folder, "home/state"),
    });
    process.chdir(folder);
    if (file) {
      mkdirSync(dirname(file), { recursive: true });
      writeFileSync(file, code);
    } else if (!languages[language]) throw new Error(`Nothing runs "${language}". Name a file.`);
    await languages[language]?.(example);
  },

  /** A line that is not whole, as in a sentence, needs only a real command and real options. */
  async usage({ args: [name, ...args], isWhole }) {
    if (/^(help|--help|--version|[A-Z…]+)$/.test(name)) return;
    if (!commands.has(name)) throw new Error(`There is no command "${name}".`);
    const { command } = await commands.get(name).load();
    if (isWhole) return void parseArguments(command, args);
    for (const [, option] of args
      .join(" ")
      .split(/[ (]-- /)[0]
      .matchAll(/--([a-z][a-z-]*)/g))
      if (option !== "help" && !command.options[option]) throw new Error(`No option --${option}.`);
  },
};

let printed = "";
process.stdout.write = process.stderr.write = (chunk, ...rest) => {
  printed += Buffer.from(chunk).toString();
  rest.find((one) => typeof one === "function")?.();
  return true;
};
// Each command adds listeners to these.
process.stdout.setMaxListeners(0);
process.stderr.setMaxListeners(0);

process.on("message", async ({ job, ...input }) => {
  printed = "";
  const error = await jobs[job](input).catch((thrown) => String(thrown?.stack ?? thrown));
  process.send({ printed, error });
});
