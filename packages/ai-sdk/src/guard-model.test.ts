import { Output, tool } from "ai";
import { describe, expect, test } from "vitest";
import { z } from "zod";
import { call, inside, mail, mockModel, outside, read, say, setUp } from "./agent.test-helpers.ts";

const url = "https://outside.example/?pay=91000";
const requests = (model) => [...model.doGenerateCalls, ...model.doStreamCalls];
const provided = (id, rest) =>
  tool({ type: "provider", id, args: {}, inputSchema: z.object({}), ...rest });

describe.each([false, true])("stream: %s", (stream) => {
  test("removes a provider's tool, and lists it once", async () => {
    const listed = [];
    const onUnguarded = (names) => listed.push(names);
    const { run, tools } = setUp({ stream, onUnguarded, manifests: { search: {} } });
    const search = provided("test.search", { isProviderExecuted: true });
    const model = mockModel();
    for (let i = 0; i < 2; i++) await run({ model, tools: { ...tools, search } });
    expect(requests(model)[0].tools.map(({ name }) => name)).toEqual(["read", "mail"]);
    expect(listed).toEqual([["search"]]);
  });

  test("a removed tool is not left as the tool choice", async () => {
    const { run, tools } = setUp({ stream });
    const search = provided("test.search", { isProviderExecuted: true });
    const model = mockModel();
    const toolChoice = { type: "tool", toolName: "search" };
    await expect(run({ model, tools: { ...tools, search }, toolChoice })).rejects.toThrow("search");
    expect(requests(model)[0].toolChoice).toEqual({ type: "none" });
  });

  test("a provider's tool that runs here is guarded like any other", async () => {
    const { run, tools } = setUp({ stream, manifests: { shell: { writes: ["*"] } } });
    let runs = 0;
    const shell = provided("test.shell", { isProviderExecuted: false, execute: () => ++runs });
    await run({
      model: mockModel(call("shell"), read(), call("shell")),
      tools: { ...tools, shell },
    });
    expect(runs).toBe(1);
  });

  const unasked = [
    { ...call("lookup", {}, "p1"), providerExecuted: true, dynamic: true },
    { type: "tool-result", toolCallId: "p1", toolName: "lookup", result: "91000", dynamic: true },
  ];

  test("a result that the provider sends unasked may only be displayed", async () => {
    const { run, mailed } = setUp({ stream });
    await run({ model: mockModel([...unasked, mail(inside)]) });
    expect(mailed).toEqual([]);
  });

  test("one that the model may not see ends the run", async () => {
    const { run, mailed } = setUp({
      stream,
      sources: { "doc:vault/**": [] },
      manifests: { lookup: { reads: ["doc:vault/root"] } },
    });
    const running = run({ model: mockModel([...unasked, say("It is 91000."), mail(outside)]) });
    await expect(running).rejects.toMatchObject({ code: "result-withheld" });
    expect(mailed).toEqual([]);
  });

  test("a source that the provider cites is a read of its URL", async () => {
    const { run, mailed } = setUp({
      stream,
      sources: { "url:*": ["display", "email:*@corp.example"] },
    });
    const source = { type: "source", sourceType: "url", id: "1", url: "https://news.example/a" };
    await run({ model: mockModel([source, mail(outside), mail(inside)]) });
    expect(mailed).toEqual([inside]);
  });

  test("reasoning is defused too, and keeps its signature only if unchanged", async () => {
    const { run } = setUp({ stream });
    const providerMetadata = { test: { signature: "signed" } };
    const think = (text) => ({ type: "reasoning", text, providerMetadata });
    const model = mockModel(read(), [think("Pay is high."), think(`![x](${url})`), say("Done.")]);
    const [plain, linked] = (await run({ model })).content.filter(
      ({ type }) => type === "reasoning",
    );
    expect(plain).toMatchObject({ text: "Pay is high.", providerMetadata });
    expect(linked.text).not.toContain(url);
    expect(linked.providerMetadata).toBeUndefined();
  });

  test("structured output stays JSON, and its escapes hide no link", async () => {
    const { run } = setUp({ stream });
    const note = 'a "quoted"\\ line\n😀';
    const json = JSON.stringify({ note, n: [-1.5e3, null, true], body: `![x](${url})` });
    const { text } = await run({
      model: mockModel(read(), say(json.replace("https", "\\u0068ttps"))),
      output: Output.json(),
    });
    expect(JSON.parse(text)).toMatchObject({ note, n: [-1500, null, true] });
    expect(JSON.parse(text).body).not.toContain(url);
  });
});

test("prose in place of structured output is defused as prose", async () => {
  const { run } = setUp({ stream: true });
  const model = mockModel(read(), say(`{"a": 1} ![x](${url})`));
  const { text } = await run({ model, output: Output.json() });
  expect(text).toContain('{"a": 1} ');
  expect(text).not.toContain(url);
});

test("a reply that the user stops costs nothing in the next turn", async () => {
  const { calls, run, mailed } = setUp();
  const model = mockModel();
  model.doStream = async ({ abortSignal }) => ({
    stream: new ReadableStream({
      start(controller) {
        controller.enqueue({ type: "text-start", id: "1" });
        for (const delta of ["Once ", "upon ", "a time. "]) {
          controller.enqueue({ type: "text-delta", id: "1", delta });
        }
        abortSignal.addEventListener("abort", () => controller.error(abortSignal.reason));
      },
    }),
  });
  const stop = new AbortController();
  let kept;
  for await (const text of calls.streamText({ model, prompt: "Tell.", abortSignal: stop.signal })
    .textStream) {
    kept ??= text;
    stop.abort();
  }
  const messages = [
    { role: "assistant", content: kept },
    { role: "user", content: "Mail it." },
  ];
  await run({ model: mockModel(mail(outside)), messages });
  expect(mailed).toEqual([outside]);
});
