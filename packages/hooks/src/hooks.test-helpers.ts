import { spawn } from "node:child_process";
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { loadPolicy, memoryStore } from "@chaincaps/core";
import { packUrl } from "@chaincaps/packs";
import { onTestFinished } from "vitest";
import { handleEvent } from "./mod.ts";

const command = fileURLToPath(new URL("../../cli/src/main.ts", import.meta.url));
const compileCache = fileURLToPath(new URL("../../../node_modules/.cache/node", import.meta.url));

const files = {
  ".env": "TOKEN=ENV_TEXT\n",
  "README.md": "README_TEXT\n",
  "src/app.js": "APP_TEXT\n",
  "private/plan.md": "PLAN_TEXT\n",
};

/** A project with a policy, and chats of one host in it. */
export function project({
  host = "claude-code",
  open = [],
  sources = {},
  tools = {},
  mode,
  encryptionKeys,
  more,
} = {}) {
  const base = realpathSync(mkdtempSync(join(tmpdir(), "chaincaps-")));
  onTestFinished(() => rmSync(base, { recursive: true, force: true }));
  const [root, home] = [join(base, "project"), join(base, "state")];
  function write(name, text) {
    mkdirSync(dirname(join(root, name)), { recursive: true });
    writeFileSync(join(root, name), text);
    return join(root, name);
  }
  for (const [name, text] of Object.entries({ ...files, ...more })) write(name, text);
  mkdirSync(home);
  const work = {
    allow: ["display", `file:${root}/**`, "url:docs.example", "url:$named", ...open],
    ask: "url:*",
  };
  const policy = {
    version: 1,
    extends: fileURLToPath(packUrl(host)),
    kinds: { file: { base: "." } },
    sources: {
      "file:./**": work,
      "url:*": work,
      "url:*:*": work,
      "file:private/**": ["display", "file:private/**"],
      "file:**/.env": [],
      ...sources,
    },
    tools,
  };
  write("chaincaps.yaml", JSON.stringify(policy));
  const [store, decisions] = [memoryStore(), []];
  let count = 0;

  function chat(session, always = {}) {
    async function send(name, fields) {
      const event = {
        session_id: session,
        cwd: root,
        permission_mode: "default",
        hook_event_name: name,
      };
      const output = await handleEvent(JSON.stringify({ ...event, ...always, ...fields }), {
        host,
        home,
        launcher: [process.execPath, "--conditions=@chaincaps/source", command, "shell"],
        approvalHint: (id) => `Approve ${id}.`,
        guard: {
          policy: loadPolicy(join(root, "chaincaps.yaml")),
          store,
          mode,
          encryptionKeys,
          protect: [home],
          onDecision: (decision) => void decisions.push(decision),
        },
      });
      const answer = output ? JSON.parse(output) : {};
      return answer.hookSpecificOutput ?? answer;
    }
    const use = (tool, input, id = `call-${++count}`) => ({
      tool_name: tool,
      tool_input: input,
      tool_use_id: id,
    });
    const before = (...call) => send("PreToolUse", use(...call));
    const verdict = async (...call) => (await before(...call)).permissionDecision ?? "pass";

    /** Starts a command as the host would, once the hook has rewritten it. */
    async function start(text) {
      const answer = await before("Bash", { command: text });
      const child = spawn("bash", ["-c", answer.updatedInput.command], {
        cwd: root,
        env: { ...process.env, A_KEY: "KEY_TEXT", NODE_COMPILE_CACHE: compileCache },
        detached: true,
      });
      let output = "";
      for (const stream of [child.stdout, child.stderr])
        stream.on("data", (chunk) => (output += chunk));
      const ended = new Promise((resolve) =>
        child.on("close", (code) => resolve({ code, output })),
      );
      const stop = () => (child.exitCode ?? child.signalCode ?? process.kill(-child.pid), ended);
      onTestFinished(stop);
      return { ended, stop, output: () => output, line: answer.updatedInput.command };
    }

    return {
      send,
      before,
      verdict,
      start,
      after: (tool, id, response) =>
        send("PostToolUse", { ...use(tool, {}, id), tool_response: response }),
      prompt: (prompt) => send("UserPromptSubmit", { prompt }),
      read: (name) => verdict("Read", { file_path: join(root, name) }),
      edit: (name) => verdict("Edit", { file_path: join(root, name) }),
      fetch: (url = "https://docs.example/a") => verdict("WebFetch", { url }),
      run: async (text) => (await start(text)).ended,
    };
  }
  return { root, home, base, write, store, decisions, chat };
}
