import { expect, test } from "vitest";
import { project, slow, tested, wholeTarball } from "./project.test-helpers.ts";

const program = `import * as ai from "chaincaps/ai-sdk";
import * as langchain from "chaincaps/langchain";
import * as mastra from "chaincaps/mastra";

const options = { guard: ai.createGuard({ policy: { version: 1 } }), conversation: "one" };
for (const start of [
  () => ai.guardCalls(options),
  () => langchain.guardMiddleware(options),
  () => mastra.guardAgent({}, options),
  () => mastra.guardTools({}, options),
  () => mastra.guardWorkflow({}, options),
]) {
  try {
    start();
  } catch ({ code, message }) {
    console.log(code, message);
  }
}`;

// Each of these lacks an export that its adapter uses, so this also shows that the adapter loads.
test("an adapter refuses a framework that is too old, by name", slow, async () => {
  const { pnpmAdd, write, run } = project();
  const old = ["ai@6.0.347", "langchain@1.0.6", "@mastra/core@1.50.0"];
  await pnpmAdd(
    wholeTarball,
    ...old,
    ...["@langchain/core", "@langchain/langgraph", "zod"].map(tested),
  );
  write("start.js", program);
  const refusal = (name, found) =>
    expect.stringMatching(`^unsupported .* ${name} .* found ${found}`);
  expect((await run(process.execPath, ["start.js"])).trim().split("\n")).toEqual([
    refusal("ai", "6.0.347"),
    refusal("langchain", "1.0.6"),
    ...Array(3).fill(refusal("@mastra/core", "1.50.0")),
  ]);
});
