import { existsSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, test } from "vitest";
import { root } from "../../../../scripts/workspaces.mjs";
import { abridged, examplesIn } from "../docs.test-helpers.ts";
import { expectProxyToBlock, project, slow, tested, wholeTarball } from "./project.test-helpers.ts";

// This installs the last commit, not the working tree.
const git = `git+${pathToFileURL(root).href}`;
const exampleOf = (name) =>
  examplesIn(`packages/${name}/README.md`)[0].code.replaceAll('"@chaincaps/', '"chaincaps/');

test.each([
  ["npm", "a tarball", [wholeTarball]],
  ["pnpm", "a tarball", [wholeTarball]],
  ["npm", "git", [git]],
  ["pnpm", "git", [`--allow-build=chaincaps@${git}`, git]],
])("%s installs the command and an integration from %s", slow, async (manager, _, args) => {
  const folder = project();
  const install = manager === "npm" ? folder.install : folder.pnpmAdd;
  await install(...args);
  await expectProxyToBlock(folder);
  await install(...["ai", "zod", "@types/node"].map(tested));
  await folder.runTyped(exampleOf("ai-sdk"));
  const others = ["langchain", "@langchain/core", "@mastra/core"];
  expect(others.filter((name) => existsSync(join(folder.directory, "node_modules", name)))).toEqual(
    [],
  );
});

const shared = `import assert from "node:assert/strict";
import { guardCalls } from "chaincaps/ai-sdk";
import { createGuard, type Guard } from "chaincaps/langchain";
import { tool } from "ai";
import { MockLanguageModelV4 } from "ai/test";
import { z } from "zod";

const guard: Guard = createGuard({
  policy: {
    version: 1,
    sources: { "db:pay": ["display", "email:*@corp.test"] },
    tools: { read: { reads: "db:pay" }, delegate: {}, mail: { writes: "email:{to}" } },
  },
});
type Reply = Awaited<ReturnType<MockLanguageModelV4["doGenerate"]>>;
const sent: string[] = [];
const mail = tool({ inputSchema: z.object({ to: z.string() }), execute: ({ to }) => sent.push(to) });
const parent = guard.conversation("parent");
await parent.run({ tool: "read", args: {} }, () => "91000");

for (const to of ["x@evil.test", "hr@corp.test"]) {
  const call = { type: "tool-call", toolCallId: to, toolName: "mail", input: JSON.stringify({ to }) };
  const usage = { inputTokens: {}, outputTokens: {} };
  const doGenerate = { content: [call], finishReason: { unified: "tool-calls" }, usage } as Reply;
  const model = new MockLanguageModelV4({ doGenerate });
  await parent.run({ tool: "delegate", args: {} }, async () => {
    const subAgent = guardCalls({ guard, conversation: "another" });
    await subAgent.generateText({ model, tools: { mail }, prompt: "Mail it." });
  });
}
assert.deepEqual(sent, ["hr@corp.test"]);`;

test("two integrations share a guard, and the README's agent runs as it is", slow, async () => {
  const { pnpmAdd, runTyped, write, run } = project();
  const frameworks = ["ai", "langchain", "@langchain/core", "@langchain/langgraph"];
  await pnpmAdd(wholeTarball, ...[...frameworks, "zod", "@types/node"].map(tested));
  await expect(runTyped(shared)).resolves.toBe("");

  const [policy, agent, parts] = examplesIn("README.md");
  for (const { file, code } of [policy, agent, parts]) write(file, code);
  expect(abridged(await run(process.execPath, [agent.file]), agent.output)).toBe(agent.output);
});
