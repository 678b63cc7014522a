import { AIMessage } from "@langchain/core/messages";
import { convertResponsesMessageToAIMessage } from "@langchain/openai";
import { describe, expect, test } from "vitest";
import { inside, mail, office, outside, say, script, thread } from "./office.test-helpers.ts";

const url = "https://news.example/bridge";
const internal = ["display", "email:*@corp.example"];

const from = (model_provider, content, additional_kwargs = {}) => ({
  content,
  additional_kwargs,
  response_metadata: { model_provider },
});
const used = (name, input, content) =>
  from("anthropic", [
    { type: "server_tool_use", id: "srvtoolu_1", name, input },
    { type: `${name}_tool_result`, tool_use_id: "srvtoolu_1", content },
  ]);
const cited = (citation) =>
  from("anthropic", [{ type: "text", text: "1932.", citations: [citation] }]);

/** A reply of OpenAI's Responses API, as its LangChain package converts it. */
function responded(items, annotations = []) {
  const content = [{ type: "output_text", text: "1932.", annotations }];
  const output = [...items, { type: "message", id: "msg_1", role: "assistant", content }];
  return convertResponsesMessageToAIMessage({ id: "resp_1", status: "completed", output });
}
const item = (type, fields) => responded([{ type, id: "item_1", status: "completed", ...fields }]);

const page = { type: "document", source: { type: "text", media_type: "text/plain", data: "1932" } };
const printed = { stdout: "1932", stderr: "", return_code: 0, content: [] };
const codeExecution = { type: "code_execution_20250825", name: "code_execution" };
const grounded = { webSearchQueries: ["bridge"], groundingChunks: [{ web: { uri: url } }] };

/** For each: the tool's name in the policy, its definition, and a reply in which it was used. */
const uses = {
  "Anthropic's web search": [
    "web_search",
    { type: "web_search_20250305", name: "web_search" },
    used("web_search", { query: "bridge" }, [{ type: "web_search_result", url, title: "Bridge" }]),
  ],
  "Anthropic's web fetch": [
    "web_fetch",
    { type: "web_fetch_20250910", name: "web_fetch" },
    used("web_fetch", { url }, { type: "web_fetch_result", url, content: page }),
  ],
  "Anthropic's streamed web fetch, whose result LangChain drops": [
    "web_fetch",
    { type: "web_fetch_20250910", name: "web_fetch" },
    from("anthropic", [
      {
        type: "server_tool_use",
        id: "srvtoolu_1",
        name: "web_fetch",
        input: JSON.stringify({ url }),
      },
    ]),
  ],
  "Anthropic's code execution": [
    "code_execution",
    codeExecution,
    used("code_execution", { code: "print(1932)" }, { type: "code_execution_result", ...printed }),
  ],
  "Anthropic's code execution, as a shell": [
    "code_execution",
    codeExecution,
    used(
      "bash_code_execution",
      { command: "cat year" },
      { type: "bash_code_execution_result", ...printed },
    ),
  ],
  "Anthropic's remote MCP": [
    "mcp_toolset",
    { type: "mcp_toolset", mcp_server_name: "docs" },
    from("anthropic", [
      { type: "mcp_tool_use", id: "mcptoolu_1", name: "find", server_name: "docs", input: {} },
      {
        type: "mcp_tool_result",
        tool_use_id: "mcptoolu_1",
        content: [{ type: "text", text: "1" }],
      },
    ]),
  ],
  "OpenAI's web search": [
    "web_search",
    { type: "web_search" },
    item("web_search_call", { action: { type: "search", query: "bridge" } }),
  ],
  "OpenAI's earlier web search": [
    "web_search_preview",
    { type: "web_search_preview" },
    item("web_search_call", { action: { type: "search", query: "bridge" } }),
  ],
  "OpenAI's file search": [
    "file_search",
    { type: "file_search", vector_store_ids: ["vs_1"] },
    item("file_search_call", { queries: ["bridge"], results: null }),
  ],
  "OpenAI's code interpreter": [
    "code_interpreter",
    { type: "code_interpreter", container: { type: "auto" } },
    item("code_interpreter_call", {
      code: "print(1932)",
      outputs: [{ type: "logs", logs: "1932" }],
    }),
  ],
  "OpenAI's remote MCP": [
    "mcp",
    { type: "mcp", server_label: "docs" },
    item("mcp_call", { server_label: "docs", name: "find", arguments: "{}", output: "1932" }),
  ],
  "OpenAI's image generation, which has no standard call": [
    "image_generation",
    { type: "image_generation" },
    item("image_generation_call", { result: null }),
  ],
  "Gemini's search": [
    "googleSearch",
    { googleSearch: {} },
    from("google-genai", "1932.", { groundingMetadata: { webSearchQueries: ["bridge"] } }),
  ],
  "Gemini's code execution": [
    "codeExecution",
    { codeExecution: {} },
    from("google-genai", [
      { type: "executableCode", executableCode: { language: "PYTHON", code: "print(1932)" } },
      {
        type: "codeExecutionResult",
        codeExecutionResult: { outcome: "OUTCOME_OK", output: "1932" },
      },
    ]),
  ],
};

const citations = {
  "Anthropic's citations": cited({ type: "web_search_result_location", url, cited_text: "1932" }),
  "OpenAI's annotations": responded(
    [],
    [{ type: "url_citation", url, start_index: 0, end_index: 4 }],
  ),
  "Gemini's grounding": from("google-genai", "1932.", { groundingMetadata: grounded }),
  "Vertex AI's grounding": {
    content: "1932.",
    response_metadata: { grounding_metadata: grounded },
  },
  "top-level citations": from(undefined, "1932.", { citations: [url] }),
};

/** Who gets mail from a model that sends one out in this very reply, and one within afterwards. */
async function mailedAfter({ content, additional_kwargs, response_metadata }, policy, extra = []) {
  const { agent, mailed } = office(policy);
  const reply = new AIMessage({
    content,
    additional_kwargs,
    response_metadata,
    tool_calls: [mail(outside)],
  });
  const options = { providerTools: true };
  await agent(script(reply, mail(inside)), { extra, options }).invoke(say(), thread);
  return mailed;
}

describe.each(Object.entries(uses))("%s", (_, [name, definition, reply]) => {
  const reading = (budget, others = {}) => ({
    sources: { "provider:*": budget },
    tools: { ...others, [name]: { reads: "provider:data" } },
  });

  test("is labelled by its manifest", async () => {
    expect(await mailedAfter(reply, reading(internal, { "*": {} }), [definition])).toEqual([
      inside,
    ]);
    expect(await mailedAfter(reply, reading("*"), [definition])).toEqual([outside, inside]);
  });

  test("narrows nothing while it is only on offer", async () => {
    const provider = reply.response_metadata.model_provider;
    const content = [{ type: "text", text: "No need.", citations: null, annotations: [] }];
    const unused = from(provider, content, { groundingMetadata: {}, citations: [] });
    expect(await mailedAfter(unused, reading(internal), [definition])).toEqual([outside, inside]);
  });
});

test.each(Object.entries(citations))("a page in %s counts as read", async (_, reply) => {
  const sources = (site) => ({ sources: { "url:*": "*", [site]: internal } });
  expect(await mailedAfter(reply, sources("url:news.example"))).toEqual([inside]);
  expect(await mailedAfter(reply, sources("url:other.example"))).toEqual([outside, inside]);
});

test("a manifest under the name that a result is reported by counts too", async () => {
  const [name, definition, reply] = uses["OpenAI's remote MCP"];
  const tools = { [name]: {}, mcp_call: { reads: "doc:salaries" } };
  expect(await mailedAfter(reply, { tools }, [definition])).toEqual([inside]);
});

test("a fetched page that may not be shown drops the reply", async () => {
  const [name, definition, reply] = uses["Anthropic's web fetch"];
  const barring = (site) => ({
    sources: { "url:*": "*", [site]: [] },
    tools: { [name]: { reads: "url:{result.url}" } },
  });
  await expect(mailedAfter(reply, barring("url:news.example"), [definition])).rejects.toThrow(
    /reply was dropped/,
  );
  expect(await mailedAfter(reply, barring("url:other.example"), [definition])).toEqual([
    outside,
    inside,
  ]);
});
