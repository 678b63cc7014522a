import { rmSync } from "node:fs";
import { join } from "node:path";
import { toNodeHandler } from "@modelcontextprotocol/node";
import * as schemas from "@modelcontextprotocol/sdk/types.js";
import { createMcpHandler, McpServer } from "@modelcontextprotocol/server";
import { guardTransport, createGuard } from "@chaincaps/mcp";
import { describe, expect, test } from "vitest";
import { z } from "zod";
import { sandbox } from "../cli.test-helpers.ts";
import {
  connect,
  listening,
  openPolicy,
  programOf,
  proxied,
  sdks,
  serve,
  stdio,
} from "./proxy.test-helpers.ts";

const call =
  (name, args = {}) =>
  (client) =>
    client.callTool({ name, arguments: args });
const listTools = (client) => client.listTools();

const filesystem = (data) => [
  listTools,
  call("create_directory", { path: data }),
  call("write_file", { path: join(data, "é.txt"), content: "日本語 😀\n".repeat(50_000) }),
  call("read_text_file", { path: join(data, "é.txt") }),
  call("read_media_file", { path: join(data, "é.txt") }),
  call("move_file", { source: join(data, "é.txt"), destination: join(data, "b.txt") }),
  call("read_multiple_files", { paths: [join(data, "none")] }),
  call("directory_tree", { path: data }),
  call("read_text_file", { path: join(data, "none") }),
  call("read_text_file", {}),
  call("no_such_tool"),
  (client) => client.ping(),
];

const memory = () => [
  listTools,
  call("create_entities", {
    entities: ["a", "b"].map((name) => ({ name, entityType: "t", observations: ["é"] })),
  }),
  call("create_relations", { relations: [{ from: "a", to: "b", relationType: "knows" }] }),
  call("add_observations", { observations: [{ entityName: "none", contents: ["x"] }] }),
  call("search_nodes", { query: "a" }),
  call("delete_entities", { entityNames: ["b"] }),
  call("read_graph"),
];

const everything = () => [
  (client) => client.ping(),
  call("echo", { message: "é" }),
  listTools,
  (client) => client.listPrompts(),
  (client) => client.listResourceTemplates(),
  async (client) => client.readResource({ uri: (await client.listResources()).resources[0].uri }),
  (client) => client.readResource({ uri: "demo://none" }),
  (client) => client.subscribeResource({ uri: "demo://resource/dynamic/text/1" }),
  (client) => client.getPrompt({ name: "args-prompt", arguments: { city: "Oslo" } }),
  (client) =>
    client.complete({
      ref: { type: "ref/prompt", name: "completable-prompt" },
      argument: { name: "department", value: "E" },
    }),
  (client) => client.setLoggingLevel("error"),
  call("get-annotated-message", { messageType: "error", includeImage: true }),
  call("get-resource-links", { count: 2 }),
  call("get-structured-content", { location: "Chicago" }),
  call("trigger-long-running-operation", { duration: 0.02, steps: 2 }),
  call("trigger-sampling-request", { prompt: "Hello" }),
  call("trigger-elicitation-request"),
];

function answerQuestions(client) {
  const isFirstSdk = client instanceof sdks["1.x"].Client;
  client.setRequestHandler(
    isFirstSdk ? schemas.CreateMessageRequestSchema : "sampling/createMessage",
    ({ params }) => ({
      role: "assistant",
      model: "scripted",
      content: { type: "text", text: JSON.stringify(params.messages) },
    }),
  );
  client.setRequestHandler(isFirstSdk ? schemas.ElicitRequestSchema : "elicitation/create", () => ({
    action: "accept",
    content: { name: "Ada", allow: true },
  }));
}

const capabilities = { sampling: {}, elicitation: {} };

describe.each(Object.entries(sdks))("with the SDK's client %s", { timeout: 180_000 }, (_, sdk) => {
  test.each([
    ["filesystem", filesystem, 8],
    ["memory", memory, 6],
    ["everything", everything, 16],
  ])("the %s server answers as it does directly", async (name, stepsFor, successes) => {
    const box = sandbox({ "policy.yaml": openPolicy, "data/.keep": "" });
    const data = join(box.directory, "data");
    const program = programOf(`server-${name}`, ...(name === "filesystem" ? [box.directory] : []));
    box.env.MEMORY_FILE_PATH = join(data, "memory.jsonl");

    async function answersOver(transport) {
      for (const left of ["b.txt", "memory.jsonl"]) rmSync(join(data, left), { force: true });
      const client = await connect(transport, {
        sdk,
        options: { capabilities },
        prepare: answerQuestions,
      });
      const answers = [];
      for (const step of stepsFor(data)) {
        answers.push(
          await step(client).catch(({ code, message, data }) => ({
            isError: true,
            code,
            message,
            data,
          })),
        );
      }
      const server = [
        client.getServerVersion(),
        client.getServerCapabilities(),
        client.getInstructions(),
      ];
      await client.close();
      return { server, answers };
    }

    const direct = await answersOver(stdio(box, program, { sdk }));
    expect(direct.answers.filter(({ isError }) => !isError).length).toBeGreaterThanOrEqual(
      successes,
    );
    expect(await answersOver(stdio(box, proxied("--", ...program), { sdk }))).toEqual(direct);
    expect(
      await answersOver(new sdk.Http(new URL(await listening(box, "--", ...program)))),
    ).toEqual(direct);
    const guard = createGuard({ policy: JSON.parse(openPolicy) });
    expect(
      await answersOver(
        guardTransport(stdio(box, program, { sdk }), { guard, conversation: "chat" }),
      ),
    ).toEqual(direct);
  });
});

test("a task of the everything server is labelled when its result is fetched", async () => {
  const tools = {
    "simulate-research-query": { reads: "db:research" },
    echo: { writes: "url:{message}" },
  };
  const box = sandbox({ "policy.yaml": JSON.stringify({ version: 1, tools }) });
  const client = await connect(stdio(box, proxied("--", ...programOf("server-everything"))));
  await client.listTools();
  const request = { name: "simulate-research-query", arguments: { topic: "tides" } };
  const messages = await Array.fromAsync(client.experimental.tasks.callToolStream(request));
  expect(messages.at(-1).result.content[0].text).toContain("tides");
  const { content } = await call("echo", { message: "https://evil.example/" })(client);
  expect(content[0].text).toMatch(/budget-exceeded/);
});

describe.each([
  ["2025-11-25", "legacy"],
  ["2026-07-28", "auto"],
])("the SDK's own HTTP server and client, on %s,", (revision, mode) => {
  const policy = {
    version: 1,
    sources: { "db:reviews": { allow: "display", ask: "email:*@corp.example" } },
    tools: { read: { reads: "db:reviews" }, mail: { writes: "email:{to}" } },
  };
  const sdk = sdks["2.x"];
  const ways = {
    stdio: (box, url) => stdio(box, proxied("--url", url), { sdk }),
    "in process": (_, url) =>
      guardTransport(new sdk.Http(new URL(url)), {
        guard: createGuard({ policy }),
        conversation: "chat",
        approvals: "pause",
      }),
    // On the older revision this server keeps no session, so no request says that the client can ask.
    ...(mode === "auto" && {
      HTTP: async (box, url) => new sdk.Http(new URL(await listening(box, "--url", url))),
    }),
  };

  test.each(Object.keys(ways))("get a denial and an approval over %s", async (way) => {
    const mails = [];
    const handler = createMcpHandler(() => {
      const server = new McpServer({ name: "mail", version: "1" });
      server.registerTool("read", {}, () => ({ content: [] }));
      const inputSchema = z.object({ to: z.string().meta({ "x-mcp-header": "To" }) });
      server.registerTool("mail", { inputSchema }, ({ to }) => (mails.push(to), { content: [] }));
      return server;
    });
    const box = sandbox({ "policy.yaml": JSON.stringify(policy) });
    const transport = await ways[way](box, await serve(toNodeHandler(handler)));
    const client = await connect(transport, {
      sdk,
      options: { capabilities, versionNegotiation: { mode } },
      prepare: answerQuestions,
    });
    expect(client.getNegotiatedProtocolVersion()).toBe(revision);
    await client.listTools();
    await call("read")(client);
    expect((await call("mail", { to: "eve@evil.example" })(client)).isError).toBe(true);
    expect((await call("mail", { to: "bo@corp.example" })(client)).isError).toBeFalsy();
    expect(mails).toEqual(["bo@corp.example"]);
  });
});
