import { describe, expect, test } from "vitest";
import { connect, stateless, text, until } from "./relay.test-helpers.ts";

const mail = (to = "bo@corp.example") => ({ name: "mail", arguments: { to } });
const yes = { action: "accept", content: { allow: true } };
const notYes = [
  { action: "accept", content: {} },
  { action: "accept" },
  { action: "accept", content: { allow: "true" } },
  { action: "accept", content: { allow: false } },
  { action: "decline", content: { allow: true } },
  { action: "cancel" },
];

async function restricted(capabilities = {}, options = { approvals: "pause" }) {
  const link = connect(options);
  await link.request("initialize", { capabilities }, { result: {} });
  await link.call("read", { table: "reviews" });
  return link;
}

describe("by a request to the client", () => {
  async function asking() {
    const link = await restricted({ elicitation: {} });
    const request = link.start("tools/call", mail());
    const question = await until(() =>
      link.atClient.find(({ method }) => method === "elicitation/create"),
    );
    const answer = (result) =>
      link.fromClient({ id: question.id, result }).then(() => request.judged);
    return { link, request, question, answer };
  }

  test("the person sees the destination and the source, and a yes runs the call", async () => {
    const { link, request, question, answer } = await asking();
    expect(question.params.message).toMatch(/bo@corp\.example/);
    expect(question.params.message).toMatch(/db:reviews/);
    expect(request.reached()).toBeUndefined();
    await answer(yes);
    expect(request.reached().params).toEqual(mail());
    expect(link.atServer.some(({ id }) => id === question.id)).toBe(false);
  });

  test.each(notYes)("%j is no approval", async (result) => {
    const { request, answer } = await asking();
    await answer(result);
    expect([(await request.response()).result.isError, request.reached()]).toEqual([
      true,
      undefined,
    ]);
  });

  test("a grant is not asked for twice", async () => {
    const { link, answer } = await asking();
    await answer({ action: "accept", content: { allow: true, remember: true } });
    expect((await link.request("tools/call", mail())).ran).toBe(true);
  });

  test("a cancelled call is dropped, though the yes comes after all", async () => {
    const { link, request, question, answer } = await asking();
    await link.fromClient({ method: "notifications/cancelled", params: { requestId: request.id } });
    await answer(yes);
    expect(request.reached()).toBeUndefined();
    expect(link.atClient.at(-1)).toMatchObject({
      method: "notifications/cancelled",
      params: { requestId: question.id },
    });
    expect(await link.guard.approvals.pending("chat")).toEqual([]);
  });

  test("other calls go on meanwhile, and a new restricted read voids the answer", async () => {
    const { link, request, answer } = await asking();
    expect((await link.call("read", { table: "salaries" })).ran).toBe(true);
    await answer(yes);
    expect([(await request.response()).result.isError, request.reached()]).toEqual([
      true,
      undefined,
    ]);
  });
});

describe("by a round trip", () => {
  const _meta = stateless({ elicitation: { form: {} } });
  async function asking(extra = {}) {
    const link = await restricted();
    const { result, ran } = await link.request("tools/call", { ...mail(), _meta, ...extra });
    expect([ran, result.resultType]).toEqual([false, "input_required"]);
    const [key] = Object.keys(result.inputRequests);
    const retry = (answer, changes = {}) =>
      link.request("tools/call", {
        ...mail(),
        _meta,
        requestState: result.requestState,
        inputResponses: { [key]: answer },
        ...changes,
      });
    return { link, retry, state: result.requestState };
  }

  test("a yes runs the call once, and the server sees nothing of our round", async () => {
    const { retry } = await asking();
    expect(JSON.parse(JSON.stringify((await retry(yes)).sent.params))).toEqual({
      ...mail(),
      _meta,
    });
    expect((await retry(yes)).ran).toBe(false);
  });

  test("the server's own round is handed back to it", async () => {
    const own = { requestState: "theirs", inputResponses: { name: "Ada" } };
    expect((await (await asking(own)).retry(yes)).sent.params).toMatchObject(own);
  });

  test.each(notYes)("%j is no approval", async (answer) => {
    expect(await (await asking()).retry(answer)).toMatchObject({
      ran: false,
      result: { isError: true },
    });
  });

  test("a yes does not carry over to other arguments, or to a state that we never issued", async () => {
    const { retry, state } = await asking();
    expect((await retry(yes, { requestState: `${state}0` })).ran).toBe(false);
    expect((await retry(yes, mail("cy@corp.example"))).ran).toBe(false);
  });
});

test.each([{}, { elicitation: { url: {} } }])(
  "with capabilities %j, the answer is given elsewhere and the retry passes once",
  async (capabilities) => {
    const link = await restricted(capabilities);
    expect(await link.request("tools/call", mail())).toMatchObject({
      ran: false,
      result: { isError: true },
    });
    const [{ id }] = await link.guard.approvals.pending("chat");
    await link.guard.approvals.answer(id, { allow: true });
    expect(await link.request("tools/call", mail())).toMatchObject({
      ran: true,
      result: text("done"),
    });
    expect((await link.request("tools/call", mail())).ran).toBe(false);
  },
);

test("with no approver, ask is a denial", async () => {
  const link = await restricted({ elicitation: {} }, {});
  expect((await link.request("tools/call", mail())).ran).toBe(false);
  expect(await link.guard.approvals.pending("chat")).toEqual([]);
});

test("a callback is asked, and one that outlasts its call holds nothing up and runs nothing", async () => {
  const answers = [];
  const link = await restricted(
    {},
    { approve: () => new Promise((resolve) => answers.push(resolve)) },
  );
  const abandoned = link.start("tools/call", mail());
  await until(() => answers[0]);
  await link.fromClient({ method: "notifications/cancelled", params: { requestId: abandoned.id } });

  const approved = link.request("tools/call", mail("cy@corp.example"));
  (await until(() => answers[1]))(true);
  expect((await approved).ran).toBe(true);
  answers[0](true);
  await abandoned.judged;
  expect(abandoned.reached()).toBeUndefined();
});
