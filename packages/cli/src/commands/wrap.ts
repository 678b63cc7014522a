import { homedir } from "node:os";
import { wrapClientConfig } from "@chaincaps/mcp/client-config";
import { defineCommand } from "../command.ts";
import { absolutePath, homePath } from "../home.ts";
import { usableAuditKey } from "../open-audit.ts";
import { openPolicy } from "../open-policy.ts";
import { auditKeyOption, conversationOption, policyOption, storeOption } from "../options.ts";
import { warn } from "../output.ts";
import { configFile, projectsOf } from "../policy-tools/hosts.ts";
import { usableStoreKey } from "../store-key.ts";
import { report, rewriteOptions } from "./wrap-report.ts";

export const command = defineCommand({
  usage: "--policy FILE [OPTIONS] CONFIG",
  description:
    "Rewrites a config of Claude Desktop, Claude Code, Codex, Cursor, Gemini CLI, opencode, VS Code,\n" +
    "Windsurf or Zed in place, and keeps a backup beside it. Run it again to repair an entry.\n" +
    "Exits with 1 if a server had to be left unguarded.",
  options: {
    ...policyOption,
    ...rewriteOptions,
    ...conversationOption,
    ...storeOption,
    ...auditKeyOption,
    shadow: { type: "boolean", help: "Let every call run, and only record the decisions" },
    hints: { type: "boolean", help: "Tell the model which reads close which destinations" },
    command: {
      type: "string",
      value: "PROGRAM",
      help: "How the host starts chaincaps (default: this installation, by its full path)",
    },
  },
  positionals: { name: "CONFIG", min: 1, max: 1 },
  examples: [
    "chaincaps wrap --policy chaincaps.yaml --dry-run .cursor/mcp.json",
    "chaincaps wrap --policy chaincaps.yaml ~/.codex/config.toml",
  ],
  async run(values, [config = ""]) {
    // A policy that does not load would stop every server at the host's next start.
    openPolicy(values.policy);
    const auditKey = await usableAuditKey(values);
    const storeKey = usableStoreKey(values);
    const { CHAINCAPS_STORE } = process.env;
    const store =
      values.store &&
      (/^[a-z][a-z\d+.-]+:/i.test(values.store) ? values.store : absolutePath(values.store));
    // Hosts give their servers a bare environment, often without a useful PATH.
    const conditions = process.execArgv.filter((flag) => flag.startsWith("--conditions="));
    const { host } = configFile(absolutePath(config));
    const rewrite = wrapClientConfig(absolutePath(config), {
      launcher: values.command
        ? [values.command]
        : [process.execPath, ...conditions, process.argv[1] ?? ""],
      replaceLauncher: values.command !== undefined,
      policy: absolutePath(values.policy),
      // An entry may have a HOME of its own, and a second store would split the budget.
      home: homePath(),
      userHome: homedir(),
      network: host?.passesEnv ? undefined : process.env,
      flags: [
        ...(store ? ["--store", store] : []),
        ...(storeKey ? ["--store-key", storeKey] : []),
        ...(auditKey ? ["--audit-key", auditKey] : []),
        ...(values.conversation ? ["--conversation", values.conversation] : []),
        ...(values.shadow ? ["--shadow"] : []),
        ...(values.hints ? ["--hints"] : []),
      ],
      servers: values.server,
      project: values.project && absolutePath(values.project),
      dryRun: values["dry-run"],
    });
    const code = report(rewrite, values["dry-run"]);
    if (store && URL.parse(store)?.password) {
      warn(
        "other users of this machine can read the store's password in the proxy's arguments. Put the URL in each server's env, as CHAINCAPS_STORE, instead.",
      );
    }
    if (CHAINCAPS_STORE && !store)
      warn("the host may not pass CHAINCAPS_STORE on. Use --store to write it into the config.");
    if (projectsOf(rewrite.servers).length > 1)
      warn(
        "several projects now share this policy. To give each its own, wrap it with --project FOLDER.",
      );
    warn(
      "a host's built-in tools (its shell, file access and web fetch) pass no proxy, so the guard " +
        "neither sees what they read nor stops what they send. " +
        (host?.hooks
          ? `To guard those of ${host.title}, run \`chaincaps setup\` in each project.`
          : "Turn them off or sandbox them."),
    );
    return code;
  },
});
