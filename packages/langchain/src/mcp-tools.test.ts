import { loadMcpTools } from "@langchain/mcp-adapters";
import { Client, InMemoryTransport } from "@modelcontextprotocol/client";
import { McpServer } from "@modelcontextprotocol/server";
import { expect, onTestFinished, test } from "vitest";
import {
  call,
  inside,
  mail,
  office,
  outside,
  say,
  script,
  sealedSalaries,
  secret,
  thread,
} from "./office.test-helpers.ts";

const policy = { tools: { report: { reads: ["doc:salaries"] } } };
const content = [{ type: "text", text: secret }];

async function reportTool(result) {
  const server = new McpServer({ name: "hr", version: "1" });
  server.registerTool("report", {}, () => result);
  const client = new Client({ name: "agent", version: "1" });
  const [near, far] = InMemoryTransport.createLinkedPair();
  await Promise.all([server.connect(far), client.connect(near)]);
  onTestFinished(() => client.close());
  return loadMcpTools("hr", client);
}

test("an MCP tool's error binds like its result", async () => {
  const { agent, mailed } = office(policy);
  const extra = await reportTool({ content, isError: true });
  const { messages } = await agent(script(call("report"), mail(outside), mail(inside)), {
    extra,
  }).invoke(say(), thread);
  expect(messages[2]).toMatchObject({ status: "error", text: secret });
  expect(mailed).toEqual([inside]);
});

test("a sealed MCP result leaves no artifact", async () => {
  const { agent, bodies } = office({ ...policy, sources: sealedSalaries });
  const extra = await reportTool({ content, structuredContent: { secret } });
  const forward = (messages) => mail(inside, /\[\[sealed:\w+\]\]/.exec(messages.at(-1).text)[0]);
  const result = await agent(script(call("report"), forward), { extra }).invoke(say(), thread);
  expect(JSON.stringify(result)).not.toMatch(/(?<![\da-f])91000\b/);
  expect(bodies).toEqual([secret]);
});
