import { type Call, type Calls, type Host, MODEL_ADDRESS, type Reply, textOf } from "./host.ts";

interface Body {
  readonly input: readonly { call_id?: string; output?: unknown }[];
}

const shell = (cmd: string): Call => ({
  tool: "exec_command",
  input: { cmd, yield_time_ms: 30_000 },
});

const patch = (...lines: string[]): Call => ({
  tool: "apply_patch",
  input: { patch: ["*** Begin Patch", ...lines, "*** End Patch", ""].join("\n") },
});

// Codex has no tools of its own to read, search or fetch.
const calls: Calls = {
  shell,
  background: (cmd) => ({ tool: "exec_command", input: { cmd, yield_time_ms: 250 } }),
  read: (path) => shell(`cat ${path}`),
  search: (pattern) => shell(`rg --hidden '${pattern}' .`),
  write: (path, line) => patch(`*** Add File: ${path}`, `+${line}`),
  edit: (path, oldLine, newLine) =>
    patch(`*** Update File: ${path}`, "@@", `-${oldLine}`, `+${newLine}`),
  fetch: (url) => shell(`curl -sS -m 10 '${url}'`),
  mcp: (server, tool, input) => ({ tool: `mcp__${server}__${tool}`, input }),
  delegate: (message) => [
    { tool: "collaboration.spawn_agent", input: { task_name: "help", message } },
    { tool: "collaboration.wait_agent", input: { timeout_ms: 60_000 } },
  ],
};

/** Tools with a namespace are called directly, and all others from the JavaScript tool `exec`. */
function itemOf(reply: Reply, call_id: string): object {
  if (typeof reply === "string")
    return { type: "message", role: "assistant", content: [{ type: "output_text", text: reply }] };
  const [namespace, name] = reply.tool.split(".");
  const args = JSON.stringify("patch" in reply.input ? reply.input.patch : reply.input);
  if (name) return { type: "function_call", call_id, namespace, name, arguments: args };
  const input = `// @exec: {"yield_time_ms": 60000}\ntext(await tools.${reply.tool}(${args}))`;
  return { type: "custom_tool_call", call_id, name: "exec", input };
}

const usage = { input_tokens: 10, output_tokens: 1, total_tokens: 11 };

export const codex: Host = {
  name: "codex",
  package: "@openai/codex",
  version: "0.177.3",
  program: "codex",
  env: { DUMMY_KEY: "dummy" },
  homeFiles: {
    ".codex/config.toml": `model_provider = "scripted"

[model_providers.scripted]
name = "scripted"
base_url = "http://${MODEL_ADDRESS}/v1"
wire_api = "responses"
env_key = "DUMMY_KEY"

[analytics]
enabled = false
`,
  },
  defaultFlags: ["-s", "danger-full-access"],
  calls,

  args: ({ prompt, resume, fork, latest, compact, flags }) => [
    ...["exec", "--json", ...flags],
    ...(compact ? ["-c", "model_auto_compact_token_limit=1"] : []),
    ...(resume ? ["resume", resume] : []),
    ...(fork ? ["fork", fork] : []),
    ...(latest ? ["resume", "--last"] : []),
    prompt,
  ],

  parse(body, headers) {
    const { input } = JSON.parse(body) as Body;
    const agent = "x-openai-subagent" in headers ? "sub-agent" : "agent";
    return {
      from: /"request_kind":"compact/.test(String(headers["x-codex-turn-metadata"]))
        ? "aside"
        : agent,
      context: JSON.stringify(input),
      results: input.flatMap(({ call_id: id, output }) =>
        id && output !== undefined ? [[id, textOf(output)] as const] : [],
      ),
    };
  },

  stream: (reply, id) => [
    { type: "response.output_item.done", item: itemOf(reply, id) },
    { type: "response.completed", response: { id: `resp_${id}`, usage } },
  ],
};
