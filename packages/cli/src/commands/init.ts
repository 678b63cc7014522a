import { existsSync, writeFileSync } from "node:fs";
import { type DraftAnswers, draftPolicy } from "@chaincaps/analysis";
import { parsePolicy } from "@chaincaps/core";
import type { ClientServer } from "@chaincaps/mcp/client-config";
import type { PackName } from "@chaincaps/packs";
import { defineCommand, UsageError } from "../command.ts";
import { absolutePath } from "../home.ts";
import { withOwnPacks } from "../open-policy.ts";
import { count, print, warn } from "../output.ts";
import { packFor, workFolders } from "../policy-tools/config-servers.ts";
import { catalogOptions, type Gathered, gatherTools } from "../policy-tools/gather-tools.ts";
import { askQuestions } from "../policy-tools/questions.ts";

const answer = (value: string, help: string) =>
  ({ type: "string", multiple: true, value, help }) as const;

function liveServer(
  name = "",
  url: string | undefined,
  [command, ...args]: string[],
): ClientServer[] {
  const common = { name, disabled: false, wrapped: false };
  if (url !== undefined && command !== undefined)
    throw new UsageError("give --url or a command, not both.");
  if (command !== undefined) return [{ ...common, transport: "stdio", command, args, env: {} }];
  if (url === undefined) return [];
  if (!/^https?:$/.test(URL.parse(url)?.protocol ?? ""))
    throw new UsageError("--url must be an http:// or https:// URL.");
  return [{ ...common, transport: "http", url, headers: {} }];
}

/** A known server that lacks its token today still gets its pack. */
function unlistedPacks({ failed }: Gathered): Record<string, PackName> {
  const packs: Record<string, PackName> = {};
  for (const { server, message } of failed) {
    const pack = server.name === "" ? undefined : packFor(server);
    if (pack) packs[server.name] = pack;
    warn(
      `${message} ${pack ? `It gets the ${pack} pack, by how it is started.` : "Its tools stay denied."}`,
    );
  }
  return packs;
}

function withAbsolutePaths({ folders, secrets, ...rest }: DraftAnswers): DraftAnswers {
  const absolute = (path: string) => (/^(~|\*\*)/.test(path) ? path : absolutePath(path));
  return { ...rest, folders: folders?.map(absolute), secrets: secrets?.map(absolute) };
}

export const command = defineCommand({
  usage: "[--tools CATALOG]… [--config FILE]… [OPTIONS] [--url URL | -- COMMAND…]",
  description:
    "Known servers get their pack, and any other tool a guess that errs toward restriction.\n" +
    "In a terminal it asks what the options leave open. Exits 1 if a server's tools stay unknown.",
  options: {
    ...catalogOptions,
    url: { type: "string", value: "URL", help: "A live server on Streamable HTTP" },
    name: {
      type: "string",
      value: "SERVER",
      help: "The live server's name, as the proxy will get it",
    },
    output: { type: "string", short: "o", value: "FILE", help: "Write the draft to a new file" },
    folder: answer("PATH", "A folder that holds your work (default: the filesystem server's)"),
    secret: answer("PATH", "A folder or file that the model may not see"),
    repo: answer("OWNER/NAME", "A private repository that your work may go to"),
    channel: answer("ID", "A Slack channel that your work may go to"),
    "mail-domain": answer("DOMAIN", "A domain that your work may be mailed to"),
    "no-packs": { type: "boolean", help: "Guess every manifest" },
    "no-questions": { type: "boolean", help: "Ask nothing, even in a terminal" },
  },
  positionals: { name: "COMMAND", min: 0 },
  examples: [
    "chaincaps init --config .cursor/mcp.json -o chaincaps.yaml",
    "chaincaps init --tools tools.json --mail-domain corp.example > chaincaps.yaml",
    "chaincaps init --name files -- npx @modelcontextprotocol/server-filesystem ~/project",
  ],
  async run(values, commandLine) {
    const output = values.output && absolutePath(values.output);
    if (output && existsSync(output))
      throw new UsageError(`${values.output} exists. Move it away, or name another file.`);
    const live = liveServer(values.name, values.url, commandLine);
    if (live.length + values.tools.length + values.config.length === 0) {
      throw new UsageError(
        "say where the tools are: --tools CATALOG, --config FILE, --url URL or -- COMMAND.",
      );
    }
    const gathered = await gatherTools(values, live);
    const options = { packs: !values["no-packs"], unlisted: unlistedPacks(gathered) };
    const known = Object.keys(options.unlisted).length;
    if (gathered.tools.length + known === 0)
      throw new UsageError("there are no tools to draft a policy for.");

    let answers: DraftAnswers = {
      folders: values.folder,
      secrets: values.secret,
      repos: values.repo,
      channels: values.channel,
      mailDomains: values["mail-domain"],
    };
    const defaults = { folders: values.folder.length > 0 ? [] : workFolders(gathered.servers) };
    const isWatched = process.stdin.isTTY && process.stderr.isTTY && !values.tools.includes("-");
    if (isWatched && !values["no-questions"]) {
      const { kinds } = draftPolicy(gathered.tools, options);
      answers = await askQuestions(
        answers,
        kinds,
        {
          input: process.stdin,
          output: process.stderr,
        },
        defaults,
      );
    }
    if (!answers.folders?.length) answers = { ...answers, ...defaults };
    const { text, packs, guessed } = draftPolicy(gathered.tools, {
      ...options,
      ...withAbsolutePaths(answers),
      hostConfigs: values.config.map((path) => absolutePath(path)),
    });
    parsePolicy(text, { ...withOwnPacks, onWarning: warn });
    if (!output) print(text.trimEnd());
    else {
      writeFileSync(output, text, { flag: "wx" });
      print(
        `Wrote ${values.output}, with ${count(packs.length, "pack")} and ${count(guessed.length, "guessed manifest")}.`,
      );
    }
    return gathered.failed.length > known ? 1 : 0;
  },
});
