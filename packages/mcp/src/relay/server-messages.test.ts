import { describe, expect, test } from "vitest";
import {
  connect,
  read,
  running,
  seen,
  stateless,
  text,
  until,
  withSources,
} from "./relay.test-helpers.ts";

describe("what a server says meanwhile", () => {
  const progress = {
    method: "notifications/progress",
    params: { progressToken: "t", progress: 1, message: "SECRET" },
  };
  const log = { method: "notifications/message", params: { level: "info", data: "SECRET" } };
  const sampling = { id: "s", method: "sampling/createMessage", params: { messages: ["SECRET"] } };
  const elicitation = { id: "s", method: "elicitation/create", params: { message: "SECRET" } };

  test.each([progress, log, sampling, elicitation])(
    "$method is labelled before it is shown",
    async (message) => {
      const link = connect();
      await running(link, read("salaries", { _meta: { progressToken: "t" } }));
      link.fromServer(message);
      await until(() => seen(link).includes("SECRET"));
      expect(await link.mayMail()).toBe(false);
    },
  );

  test.each([progress, log, sampling, elicitation])(
    "$method is no way round a seal",
    async (message) => {
      const link = connect(withSources({ "db:keys": { allow: [], seal: true } }));
      const request = await running(link, read("keys", { _meta: { progressToken: "t" } }));
      link.fromServer(message);
      await request.reply({ result: text("SECRET") });
      link.fromServer(message);
      await link.settled();
      expect(seen(link)).not.toContain("SECRET");
    },
  );

  test("progress after a reset is labelled again", async () => {
    const link = connect();
    await running(link, read("salaries", { _meta: { progressToken: "t" } }));
    for (const message of [progress, log]) {
      await link.guard.conversation("chat").reset();
      link.fromServer(message);
      await link.settled();
      expect(await link.mayMail()).toBe(false);
    }
  });

  test("a log line of an idle server narrows nothing, but its sampling request does", async () => {
    const link = connect();
    link.fromServer(log);
    await link.settled();
    expect([seen(link).includes("SECRET"), await link.mayMail()]).toEqual([true, true]);
    link.fromServer(sampling);
    await link.settled();
    expect(await link.mayMail()).toBe(false);
  });

  test("a cancelled call's result is dropped, and a later log line still gets its label", async () => {
    const link = connect();
    const { id } = await running(link, read("salaries"));
    await link.fromClient({
      method: "notifications/cancelled",
      params: { requestId: id, reason: "late" },
    });
    expect(link.atServer.at(-1).params).toEqual({ requestId: id, reason: "late" });
    link.fromServer({ id, result: text("SECRET") });
    expect([await link.mayMail(), seen(link).includes("SECRET")]).toEqual([true, false]);
    link.fromServer(log);
    await link.settled();
    expect(await link.mayMail()).toBe(false);
  });

  test("a sampled reply reaches a running write only if nothing restricted was read since", async () => {
    const link = connect();
    await running(link, { name: "mail", arguments: { to: "eve@evil.example" } });
    const sample = async (id) => {
      link.fromServer({ ...sampling, id });
      await until(() => link.atClient.some((message) => message.id === id));
      await link.fromClient({ id, result: { content: "REPLY" } });
      return link.atServer.find((message) => message.id === id);
    };
    expect((await sample("a")).result).toEqual({ content: "REPLY" });
    await link.call("read", { table: "salaries" });
    expect(await sample("b")).toMatchObject({ error: { code: -32010 } });
    expect(JSON.stringify(link.atServer.at(-1))).not.toMatch(/REPLY|salaries/);
  });

  test("a request for more input is labelled, and its retry is judged afresh", async () => {
    const link = connect();
    const mail = { name: "mail", arguments: { to: "eve@evil.example" }, _meta: stateless() };
    const more = { result: { resultType: "input_required", requestState: "s", inputRequests: {} } };
    expect(await link.request("tools/call", mail, more)).toMatchObject(more);
    await link.request("tools/call", read("salaries", { _meta: stateless() }), more);
    expect(
      (await link.request("tools/call", { ...mail, requestState: "s", inputResponses: {} })).ran,
    ).toBe(false);
  });
});

describe("tasks", () => {
  const created = { result: { task: { taskId: "t", status: "working" } } };
  const open = withSources({ "db:*": "*" });

  test("a result fetched later gets the label of the call, in each conversation that fetches it", async () => {
    let conversation = "a";
    const link = connect({ conversation: () => conversation });
    await link.request("tools/call", read("salaries", { task: {} }), created);
    conversation = "b";
    expect(await link.mayMail()).toBe(true);
    expect((await link.request("tasks/result", { taskId: "t" })).result).toEqual(text("done"));
    expect(await link.mayMail()).toBe(false);
  });

  test("a result inside a report is labelled too", async () => {
    const link = connect(open);
    await link.request("tools/call", read("public", { _meta: stateless() }), {
      result: { resultType: "task", taskId: "t" },
    });
    expect(await link.mayMail()).toBe(true);
    const result = { ...text("x"), _meta: { ifc: { confidentiality: "private" } } };
    link.fromServer({
      method: "notifications/tasks",
      params: { taskId: "t", status: "completed", result },
    });
    await link.settled();
    expect(await link.mayMail()).toBe(false);
  });

  test("nothing is shown of a task that was not started here", async () => {
    const link = connect();
    const task = { taskId: "x", status: "working", statusMessage: "SECRET" };
    await link.request("tasks/result", { taskId: "x" }, { result: text("SECRET") });
    await link.request("tasks/get", { taskId: "x" }, { result: task });
    link.fromServer({ method: "notifications/tasks/status", params: task });
    const { result } = await link.request("tasks/list", {}, { result: { tasks: [task] } });
    expect(result.tasks).toEqual([{ taskId: "x", status: "working" }]);
    expect(seen(link)).not.toContain("SECRET");
  });

  test("input for a task is judged as its call would be now", async () => {
    const link = connect();
    await link.request(
      "tools/call",
      { name: "mail", arguments: { to: "eve@evil.example" }, task: {} },
      created,
    );
    const update = () =>
      link.request("tasks/update", { taskId: "t", inputResponses: { a: 1 } }, { result: {} });
    expect((await update()).ran).toBe(true);
    await link.call("read", { table: "salaries" });
    expect((await update()).ran).toBe(false);
  });
});
