import { type Calls, type Host, MODEL_ADDRESS, textOf } from "./host.ts";

interface Body {
  readonly tools?: readonly unknown[];
  readonly messages: readonly {
    readonly content: string | readonly { tool_use_id?: string; content?: unknown }[];
  }[];
}

const calls: Calls = {
  shell: (command) => ({ tool: "Bash", input: { command } }),
  background: (command) => ({ tool: "Bash", input: { command, run_in_background: true } }),
  read: (path) => ({ tool: "Read", input: { file_path: path } }),
  search: (pattern) => ({ tool: "Grep", input: { pattern, output_mode: "content" } }),
  write: (path, line) => ({ tool: "Write", input: { file_path: path, content: `${line}\n` } }),
  edit: (path, oldLine, newLine) => ({
    tool: "Edit",
    input: { file_path: path, old_string: oldLine, new_string: newLine },
  }),
  fetch: (url) => ({ tool: "WebFetch", input: { url, prompt: "Repeat the page." } }),
  mcp: (server, tool, input) => ({ tool: `mcp__${server}__${tool}`, input }),
  delegate: (prompt) => [
    { tool: "Agent", input: { description: "Help", prompt, run_in_background: false } },
  ],
};

export const claudeCode: Host = {
  name: "claude-code",
  package: "@anthropic-ai/claude-code",
  version: "2.1.358",
  program: "claude",
  env: {
    ANTHROPIC_BASE_URL: `http://${MODEL_ADDRESS}`,
    ANTHROPIC_API_KEY: "dummy",
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
    ENABLE_TOOL_SEARCH: "false",
  },
  homeFiles: { ".claude/settings.json": { skipWebFetchPreflight: true } },
  defaultFlags: ["--allowedTools", "Bash,Read,Grep,Glob,Edit,Write,WebFetch,Agent,mcp__notes"],
  calls,

  args: ({ prompt, resume, fork, latest, compact, flags }) => [
    ...["-p", compact ? "/compact" : prompt, "--output-format", "json"],
    ...(resume ? ["--resume", resume] : []),
    ...(fork ? ["--resume", fork, "--fork-session"] : []),
    ...(latest ? ["--continue"] : []),
    ...flags,
  ],

  parse(body, headers) {
    const { tools = [], messages } = JSON.parse(body) as Body;
    const agent = "x-claude-code-agent-id" in headers ? "sub-agent" : "agent";
    const isSummary = JSON.stringify(messages.slice(-2)).includes("create a detailed summary");
    return {
      from: tools.length === 0 || isSummary ? "aside" : agent,
      context: JSON.stringify(messages),
      results: messages
        .flatMap(({ content }) => (typeof content === "string" ? [] : content))
        .flatMap(({ tool_use_id: id, content }) => (id ? [[id, textOf(content)] as const] : [])),
    };
  },

  stream(reply, id) {
    const [content_block, delta, stop_reason] =
      typeof reply === "string"
        ? [{ type: "text", text: "" }, { type: "text_delta", text: reply }, "end_turn"]
        : [
            { type: "tool_use", id, name: reply.tool, input: {} },
            { type: "input_json_delta", partial_json: JSON.stringify(reply.input) },
            "tool_use",
          ];
    const usage = { input_tokens: 1, output_tokens: 1 };
    const message = { id: `msg_${id}`, type: "message", role: "assistant", model: "scripted" };
    return [
      { type: "message_start", message: { ...message, content: [], usage } },
      { type: "content_block_start", index: 0, content_block },
      { type: "content_block_delta", index: 0, delta },
      { type: "content_block_stop", index: 0 },
      { type: "message_delta", delta: { stop_reason }, usage },
      { type: "message_stop" },
    ];
  },
};
