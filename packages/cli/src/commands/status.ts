import { readFileSync } from "node:fs";
import { type ConversationStatus, visible } from "@chaincaps/core";
import { chatOf, latestChat } from "@chaincaps/hooks";
import { defineCommand } from "../command.ts";
import { describeList, describeSources } from "../describe.ts";
import { hostNamed } from "../host-name.ts";
import { withState } from "../open-guard.ts";
import { conversationOption, defaultConversation, jsonOption, storeOption } from "../options.ts";
import { columns, count, print, printJson, style } from "../output.ts";
import { statusLine } from "../status-line.ts";

function describeStatus({
  id,
  sources,
  allowed,
  askable,
  except,
  grants,
}: ConversationStatus): string[] {
  const title = style("bold", `Conversation "${visible(id)}"`);
  const read = describeSources(sources);
  const lists = { "Not to": except, "With approval": askable, Granted: grants };
  const budget = columns([
    ["May send to:", describeList(allowed) || "nowhere"],
    ...Object.entries(lists)
      .filter(([, list]) => list.length > 0)
      .map(([name, list]) => [`${name}:`, describeList(list)]),
  ]);
  if ([...allowed, ...askable].includes("url:$linked"))
    budget.push("url:$linked is a named site's links to its own pages, for tools with a cap.");
  if (sources.length === 0) return [`${title} has read nothing that restricts it.`, ...budget];
  return [
    `${title} is restricted by ${count(read.length, "origin")}:`,
    ...read.map((line) => `  ${line}`),
    "",
    ...budget,
  ];
}

export const command = defineCommand({
  usage: "[--conversation ID | --all | --host HOST] [--long] [--policy FILE] [--json]",
  description: "In a project that `chaincaps setup` guards, it shows the latest chat in one line.",
  options: {
    ...conversationOption,
    all: { type: "boolean", help: "Show every conversation in the store" },
    host: {
      type: "string",
      value: "HOST",
      help: "Show the chat that this host names on standard input, as for its status bar",
    },
    long: { type: "boolean", help: "Show a host's chat in full" },
    policy: {
      type: "string",
      value: "FILE",
      help: "Apply this policy too, as a proxy would (default: the stored restrictions alone)",
    },
    ...storeOption,
    ...jsonOption,
  },
  examples: ["chaincaps status", "chaincaps status --conversation support-17 --json"],
  run: (values) =>
    withState(values, async (guard) => {
      const chat = values.host
        ? chatOf(hostNamed(values.host), readFileSync(0, "utf8"))
        : await latestChat(guard.store, ".");
      const id = values.conversation ?? chat ?? defaultConversation;
      const isBrief = chat && !values.conversation && !values.all && !values.long;
      const ids = values.all && !values.conversation ? (await guard.conversations()).sort() : [id];
      if (ids.length === 0 && !values.json) print("The store holds no conversation.");
      for (const [index, each] of ids.entries()) {
        const status = await guard.conversation(each).status({ stored: !values.policy });
        if (values.json) printJson(status);
        else if (isBrief) print(statusLine(status));
        else print(...(index > 0 ? [""] : []), ...describeStatus(status));
      }
      return 0;
    }),
});
