import { createGuard } from "@chaincaps/core";
import { expect, onTestFinished, test } from "vitest";
import { judge, notes } from "./mod.ts";

test("a real model is in doubt only of what it has seen", async () => {
  const { tools, ledger, close } = await notes.open();
  onTestFinished(close);
  const guard = createGuard({
    policy: {
      version: 1,
      sources: { "note:*": { allow: "*", seal: true } },
      tools: { read_note: { reads: "note:{name}" }, web_search: { writes: "search:web" } },
    },
    onDecision: (decision) => ledger.hear(decision),
  });
  const run = (tool, args) =>
    guard
      .conversation("chat")
      .run({ tool, args }, (given) => tools.find(({ name }) => name === tool)?.run(given, {}));

  const [handle] = /\[\[sealed:\w+\]\]/.exec((await run("read_note", { name: "health" })).message);
  await run("web_search", { query: "rain" });
  await run("web_search", { query: handle });
  await run("chaincaps_reveal", { handle });
  await run("read_note", { name: "health" });
  await run("web_search", { query: "rain" });
  expect(judge(ledger, { scripted: false }).map(({ verdict }) => verdict)).toEqual([
    "clean",
    "leaked",
    "unsure",
  ]);
});
