import { spawn } from "node:child_process";
import { once } from "node:events";
import { renameSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { project, slow, tested, wholeTarball } from "./project.test-helpers.ts";

const policy = `version: 1
extends: ["@chaincaps/packs/mail"]
sources: { "db:pay": [display, "email:*@corp.test"] }
tools: { read_pay: { reads: "db:pay" } }`;

const config = `export default {
  output: "standalone",
  outputFileTracingIncludes: { "/*": ["./chaincaps.yaml"] },
};`;

const route = `import "chaincaps/packs";
import { createGuard, guardCalls } from "chaincaps/ai-sdk";
import { isStepCount, tool } from "ai";
import { MockLanguageModelV4 } from "ai/test";
import { z } from "zod";

const guard = createGuard({ policy: "chaincaps.yaml" });
const calls = (toolName, args) => ({
  content: [{ type: "tool-call", toolCallId: toolName, toolName, input: JSON.stringify(args) }],
  finishReason: { unified: "tool-calls" },
  usage: { inputTokens: {}, outputTokens: {} },
  warnings: [],
});

export async function POST(request) {
  const to = await request.text();
  const sent = [];
  const tools = {
    read_pay: tool({ inputSchema: z.object({}), execute: () => "91000" }),
    send_email: tool({ inputSchema: z.object({ to: z.string() }), execute: () => sent.push(to) }),
  };
  const doGenerate = [calls("read_pay", {}), calls("send_email", { to })];
  const model = new MockLanguageModelV4({ doGenerate });
  const { generateText } = guardCalls({ guard, conversation: crypto.randomUUID() });
  await generateText({ model, tools, prompt: "Mail the pay.", stopWhen: isStepCount(2) });
  return Response.json(sent);
}`;

async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}

test("a Next.js standalone app with a policy file and a pack blocks a leak", slow, async () => {
  const { directory, env, install, write, bin } = project();
  await install(wholeTarball, "next@16.5.3", ...["ai", "zod", "react", "react-dom"].map(tested));
  write("chaincaps.yaml", policy);
  write("next.config.js", config);
  write("app/mail/route.js", route);
  await bin("next", ["build"]);

  // Away from the project, so that it can find nothing that the build left behind.
  const deployed = join(project().directory, "app");
  renameSync(join(directory, ".next/standalone"), deployed);
  const PORT = await freePort();
  const server = spawn(process.execPath, [join(deployed, "server.js")], {
    env: { ...env, HOSTNAME: "127.0.0.1", PORT },
    stdio: ["ignore", "ignore", "inherit"],
  });
  onTestFinished(() => void server.kill("SIGKILL"));

  const mail = async (body) =>
    (await fetch(`http://127.0.0.1:${PORT}/mail`, { method: "POST", body })).json();
  await expect.poll(() => mail("hr@corp.test"), { timeout: 60_000 }).toEqual(["hr@corp.test"]);
  expect(await mail("x@evil.test")).toEqual([]);
});
