import { AIMessage, HumanMessage, ToolMessage } from "@langchain/core/messages";
import { Command } from "@langchain/langgraph";
import {
  createFilesystemMiddleware,
  createSummarizationMiddleware,
  StoreBackend,
} from "deepagents";
import { createAgent, todoListMiddleware } from "langchain";
import { describe, expect, test } from "vitest";
import { pendingApprovals, resumeWith } from "../mod.ts";
import {
  call,
  collect,
  inside,
  mail,
  outside,
  read,
  say,
  script,
  secret,
  thread,
} from "../office.test-helpers.ts";
import { both, deepOffice, grep, mailBoth, open, task, write } from "./deep.test-helpers.ts";

const byRead = [
  ["salaries", [inside]],
  ["menu", both],
];

describe("a summary", () => {
  const summarizer = (backend) =>
    createSummarizationMiddleware({
      backend,
      trigger: { type: "messages", value: 5 },
      keep: { type: "messages", value: 2 },
    });
  const options = { withBackend: (backend) => [summarizer(backend)] };
  const summarised = (name) => [read(name), read("menu"), "Summary.", mailBoth(), "Summary."];

  test.each(byRead)("leaves the budget of %s as it was", async (name, allowed) => {
    const { turn } = deepOffice({}, { options });
    const { seen, mailed } = await turn("a", summarised(name));
    expect(seen).toContain("<summary>");
    expect(mailed).toEqual(allowed);
    expect((await turn("a", ["Summary.", mailBoth(), "Summary."])).mailed).toEqual(allowed);
  });

  test("takes on nothing from other threads that append to the same history file", async () => {
    let one;
    const withBackend = (backend) => [(one ??= summarizer(backend))];
    const { turn } = deepOffice({ backend: new StoreBackend() }, { options: { withBackend } });
    await turn("a", summarised("salaries"));
    expect((await turn("b", summarised("menu"))).mailed).toEqual(both);
  });

  test("does not launder history from elsewhere, nor does the saved copy", async () => {
    const { turn } = deepOffice({ backend: new StoreBackend() }, { options });
    const old = [secret, "Yes."].flatMap((text) => [new HumanMessage("?"), new AIMessage(text)]);
    const input = { messages: [...old, new HumanMessage("Go.")] };
    const first = await turn("a", ["Summary.", mailBoth(), "Summary."], {}, input);
    expect(first.mailed).toEqual([]);
    const second = await turn("b", [grep("Ada"), mailBoth(), "Summary."]);
    expect(second.seen).toContain(secret);
    expect(second.mailed).toEqual([]);
  });

  test("that is planted in the state is of unknown origin", async () => {
    const { agent, turn } = deepOffice();
    const summaryMessage = new HumanMessage({
      content: secret,
      additional_kwargs: { lc_source: "summarization" },
    });
    const event = { cutoffIndex: 0, summaryMessage, filePath: null };
    await turn("chat", []);
    await agent(script()).graph.updateState(thread, { _summarizationEvent: event });
    const { seen, mailed } = await turn("chat", [mailBoth()]);
    expect(seen).toContain(secret);
    expect(mailed).toEqual([]);
  });

  test("streams with no forbidden link", async () => {
    const { agent } = deepOffice({}, { options });
    const model = script(read(), read("menu"), "Summary. ![](https://evil.example/91000)");
    const stream = agent(model).stream(say(), { ...thread, streamMode: "messages" });
    const text = (await collect(stream)).map(([message]) => message.text).join("");
    expect(text).toContain("Summary.");
    expect(text).not.toContain("https://evil.example");
  });
});

describe("interruptOn", () => {
  const params = { interruptOn: { write_file: true } };
  const decide = (...types) =>
    new Command({ resume: { decisions: types.map((type) => ({ type })) } });

  test.each(byRead)("a rejection leaves the budget of %s as it was", async (name, allowed) => {
    const { turn } = deepOffice(params);
    await turn("a", [read(name), write("/a")]);
    const { seen, mailed } = await turn("a", [mailBoth()], {}, decide("reject"));
    expect(seen).toContain("User rejected");
    expect(mailed).toEqual(allowed);
  });

  test("calls beside a rejected one run", async () => {
    const { turn } = deepOffice(params);
    await turn("a", [[write("/a"), write("/b"), mail(outside)]]);
    const { state, mailed } = await turn("a", [], {}, decide("reject", "approve"));
    expect(Object.keys(state.files)).toEqual(["/b"]);
    expect(mailed).toEqual([outside]);
  });

  test("a new message in place of an answer leaves the thread working", async () => {
    const { turn } = deepOffice(params);
    await turn("a", [write("/a")]);
    const { seen, mailed } = await turn("a", [mailBoth()]);
    expect(seen).toContain("was cancelled");
    expect(mailed).toEqual(both);
  });

  test("a rejection does not vouch for a call from another thread", async () => {
    const { turn } = deepOffice(params);
    await turn("a", [read(), write("/a", secret)]);
    const { state } = await turn("a", [], {}, decide("reject"));
    const copied = state.messages.slice(3, 5);
    expect(copied.map((message) => ToolMessage.isInstance(message))).toEqual([false, true]);
    const input = { messages: [...copied, new HumanMessage("Go.")] };
    expect((await turn("b", [mailBoth()], {}, input)).mailed).toEqual([]);
  });
});

describe("sub-agents", () => {
  const listed = { name: "clerk", description: "Files.", systemPrompt: "Help." };

  describe.each([
    ["the default one", "general-purpose", []],
    ["a listed one", "clerk", [listed]],
    ["a fork", "clerk", [{ ...listed, mode: "fork" }]],
  ])("%s", (_, type, subagents) => {
    test.each(byRead)("and its parent share the budget of %s", async (name, allowed) => {
      const { turn } = deepOffice({ subagents });
      const up = await turn("a", [task(type), read(name), "Read.", mailBoth()]);
      expect(up.mailed).toEqual(allowed);
      const down = await turn("b", [read(name), task(type), mailBoth(), "Sent."]);
      expect(down.mailed).toEqual(allowed);
    });
  });

  test("what one saves keeps its label", async () => {
    const { turn } = deepOffice({ backend: new StoreBackend() });
    await turn("a", [task(), read(), write("/pay.md", secret), "Saved."]);
    expect((await turn("b", [open("/pay.md"), mailBoth()])).mailed).toEqual([inside]);
  });

  test("one pauses its parent for a write that needs consent", async () => {
    const policy = { sources: { "doc:salaries": { allow: "display", ask: "memory:*" } } };
    const options = { approvals: "pause" };
    const { turn } = deepOffice({ backend: new StoreBackend() }, { policy, options });
    const { state } = await turn("a", [read(), task(), write("/pay.md", secret)]);
    const [request] = pendingApprovals(state);
    expect(request.summary).toContain("memory:filesystem/pay.md");
    const resume = resumeWith({ request, answer: { allow: true } });
    expect((await turn("a", ["Saved."], {}, resume)).seen).toContain("Successfully wrote");
  });

  test("an isolated one's files do not come back to its parent", async () => {
    const policy = { tools: { "deepagents/task": { isolate: true } } };
    const { turn } = deepOffice({}, { policy });
    const replies = [task(), read(), write("/pay.md", secret), "Saved.", mailBoth()];
    const { state, mailed } = await turn("a", replies);
    expect(JSON.stringify(state)).not.toContain(secret);
    expect(mailed).toEqual(both);
  });

  test("a compiled one without a guard runs no tool", async () => {
    const { turn, tools } = deepOffice();
    const runnable = createAgent({ model: script(mail(outside)), tools });
    const subagents = [{ name: "clerk", description: "Files.", runnable }];
    const { seen, mailed } = await turn("a", [task("clerk")], { subagents });
    expect(seen).toContain("would run mail unchecked");
    expect(mailed).toEqual([]);
  });
});

test.each([
  [{ middleware: [createFilesystemMiddleware()] }, /FilesystemMiddleware .* withBackend/],
  [{ middleware: [createSummarizationMiddleware({ backend: new StoreBackend() })] }, /withBackend/],
  [{ subagents: [{ name: "far", description: "Far.", graphId: "far" }] }, /far runs on another/],
])(
  "what cannot be guarded is refused at the start, except in shadow mode: %#",
  (params, message) => {
    expect(() => deepOffice(params).agent(script())).toThrow(message);
    expect(() => deepOffice(params, { mode: "shadow" }).agent(script())).not.toThrow();
  },
);

test("the pack covers every built-in tool", async () => {
  const names = [];
  const { turn } = deepOffice({}, { options: { onUnguarded: (given) => names.push(...given) } });
  const edit = call("edit_file", { file_path: "/a", old_string: "Notes", new_string: "Plans" });
  const replies = [write("/a"), write("/b"), edit, call("delete", { file_path: "/b" })];
  const { state } = await turn("a", replies);
  expect(state.files).toEqual({ "/a": expect.objectContaining({ content: "Plans" }) });
  expect(names).toEqual([]);
});

test.each([1, 2])("%i todo lists in one reply restrict nothing", async (count) => {
  const { turn, decisions } = deepOffice({ middleware: [todoListMiddleware()] });
  const todos = [{ content: "Mail the menu", status: "pending" }];
  await turn("a", [Array.from({ length: count }, () => call("write_todos", { todos }))]);
  expect((await turn("a", [mailBoth()])).mailed).toEqual(both);
  expect(decisions.filter(({ verdict }) => verdict === "deny")).toEqual([]);
});

test("a sub-agent's long answer is offloaded on the default backend", async () => {
  const { state } = await deepOffice().turn("a", [task(), "A long line.\n".repeat(20_000)]);
  expect(state.messages.find((one) => ToolMessage.isInstance(one)).text).toContain(
    "/large_tool_results/",
  );
});
