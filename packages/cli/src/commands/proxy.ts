import { type RunningProxy, runProxy } from "@chaincaps/mcp/proxy";
import { defineCommand, UsageError } from "../command.ts";
import { adoptUserHome } from "../home.ts";
import type { WatchedGuard } from "../open-watched-guard.ts";
import {
  auditOptions,
  conversationOption,
  defaultConversation,
  policyOption,
  storeIdOption,
  storeOption,
} from "../options.ts";
import { warn } from "../output.ts";
import { clientOf, numberOf, serverOf, stateHint, varsOf } from "./proxy-arguments.ts";

// prettier-ignore
const proxyOptions = {
  name: { type: "string", value: "SERVER", help: "The server's name in the policy" },
  url: { type: "string", value: "URL", help: "Guard a Streamable HTTP server in place of a command" },
  header: { type: "string", value: "'NAME: VALUE'", multiple: true, help: "Send this header to --url" },
  "header-env": { type: "string", value: "NAME=VARIABLE", multiple: true, help: "The same, with the value in an environment variable" },
  "bearer-env": { type: "string", value: "VARIABLE", help: "Send the bearer token in this environment variable to --url" },
  listen: { type: "string", value: "[HOST:]PORT", help: "Serve Streamable HTTP on loopback in place of stdio" },
  "allow-host": { type: "string", value: "NAME", multiple: true, help: "Also accept this name in Host and Origin" },
  "conversation-header": { type: "string", value: "NAME", help: "Keep a budget for each value of this header, which your gateway sets" },
  "split-conversations": { type: "boolean", help: "Keep a budget for each conversation id that the host sends" },
  var: { type: "string", value: "NAME=VALUE", multiple: true, help: "A value for ${NAME} in the policy" },
  home: { type: "string", value: "DIRECTORY", help: "The state directory, for hosts that do not pass CHAINCAPS_HOME on" },
  "user-home": { type: "string", value: "DIRECTORY", help: "What ~ means in the policy, whatever HOME the server gets" },
  shadow: { type: "boolean", help: "Let every call run, and only record the decisions" },
  hints: { type: "boolean", help: "Tell the model which reads close which destinations" },
  "no-elicitation": { type: "boolean", help: "Never ask for approval through the client" },
  timeout: { type: "string", value: "SECONDS", help: "How long the server may say nothing about a request (default: 600; 0 is for ever)" },
  was: { type: "string", value: "KEY=VALUE", multiple: true, help: "Ignored: wrap notes here what unwrap must put back" },
  "max-message-size": { type: "string", value: "BYTES", help: "The longest message (default: 64 MiB)" },
} as const;

export const command = defineCommand({
  usage: "--policy FILE [OPTIONS] (-- COMMAND… | --url URL)",
  description:
    "All proxies with the same store and conversation share one budget. It lasts until\n" +
    "`chaincaps reset`, since hosts do not say when a chat begins.",
  options: {
    ...policyOption,
    ...conversationOption,
    ...proxyOptions,
    ...storeOption,
    ...storeIdOption,
    ...auditOptions,
  },
  positionals: { name: "COMMAND", min: 0 },
  examples: [
    "chaincaps proxy --policy chaincaps.yaml --name files -- mcp-server-filesystem /srv/work",
    "chaincaps proxy --policy chaincaps.yaml --name tickets --url https://tickets.example/mcp --bearer-env TOKEN",
    "chaincaps proxy --policy chaincaps.yaml --listen 8931 -- mcp-server-memory",
  ],
  async run(values, positionals) {
    const { conversation = defaultConversation } = values;
    if (!conversation) throw new UsageError("--conversation needs an id.");
    if (values.home) process.env.CHAINCAPS_HOME = values.home;
    if (values.name === "" || values.name?.includes("/")) {
      throw new UsageError('--name needs a name without "/", which ends it in a policy.');
    }
    const stop = new AbortController();
    const where = stateHint(values);
    const keyed = values["store-key"] ? " (with the proxy's --store-key)" : "";
    const server = serverOf(values, positionals);
    // The server has its environment by now, and keeps its own HOME.
    const toolHome = values["user-home"] && adoptUserHome(values["user-home"]);
    const options = {
      server:
        "url" in server
          ? (await import("../sign-in/credentials.ts")).withCredentials(server)
          : server,
      client: clientOf(values),
      name: values.name,
      conversation,
      splitConversations: values["split-conversations"],
      vars: varsOf(values.var),
      hints: values.hints,
      elicitation: !values["no-elicitation"],
      approvalHint: `The user can answer in a terminal with \`chaincaps approvals\`${where}${keyed}; once approved, the same call will run.`,
      silenceSeconds: numberOf(values.timeout, "--timeout", 0),
      messageBytes: numberOf(values["max-message-size"], "--max-message-size", 1024, 500_000_000),
      warn,
      signal: stop.signal,
    };
    for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) {
      process.on(signal, () => {
        stop.abort();
        // Output that nobody reads would keep the process alive. The server is gone by then.
        setTimeout(() => process.exit(), 3000).unref();
      });
    }

    const isSplit = values["split-conversations"] || values["conversation-header"] !== undefined;
    const flag = conversation === defaultConversation ? "" : ` --conversation ${conversation}`;
    const files = (["audit", "audit-key", "store-key"] as const).filter((name) => values[name]);
    const logged = files.length > 0 ? ` (with the proxy's --${files.join(" and --")})` : "";
    const newConversationHint = isSplit
      ? "The user can start a new chat to begin with a clean budget."
      : `To begin with a clean budget, the user can run \`chaincaps reset${flag}\`${where}${logged} and start a new chat.`;

    let opened: WatchedGuard | undefined;
    const openGuard = async () => {
      const { openWatchedGuard } = await import("../open-watched-guard.ts");
      const mode = values.shadow ? "shadow" : "enforce";
      opened = await openWatchedGuard(values, { mode, newConversationHint }, toolHome);
      return opened.guard;
    };
    const onStart = (proxy: RunningProxy) => opened?.watch(proxy);
    try {
      const { failure } = await runProxy(openGuard, { ...options, onStart });
      if (failure) throw new UsageError(failure);
      return 0;
    } catch (error) {
      const { syscall, code } = error as NodeJS.ErrnoException;
      if (!syscall?.startsWith("spawn")) throw error;
      throw new UsageError(
        `cannot start the server ${JSON.stringify(positionals[0])} (${code ?? "unknown error"}).`,
      );
    } finally {
      await opened?.close();
    }
  },
});
