import { describe, expect, test } from "vitest";
import {
  httpProxy,
  leak,
  puppet,
  readSalaries,
  rpc,
  toolCall,
} from "../proxy/proxy.test-helpers.ts";
import { stateless, text, until } from "../relay/relay.test-helpers.ts";

describe("in front of a stdio server", () => {
  test("each session has a process of its own, and all share the budget", async () => {
    const child = await puppet();
    const { post, url } = await httpProxy(child.command);
    async function session() {
      const pending = post(rpc({ id: 0, method: "initialize" }));
      const server = await child.next();
      server.send(rpc({ id: (await server.next()).id, result: {} }));
      return {
        server,
        headers: { "mcp-session-id": (await pending).headers.get("mcp-session-id") },
      };
    }
    const [first, second] = [await session(), await session()];
    const reading = post(JSON.stringify(JSON.parse(readSalaries(1)), null, 2), first.headers);
    expect(await first.server.next()).toEqual(JSON.parse(readSalaries(1)));
    first.server.send(rpc({ id: 1, result: text("90000") }));
    await reading;
    expect([
      (await (await post(leak(1), second.headers)).json()).result.isError,
      second.server.lines,
    ]).toEqual([true, []]);

    second.server.send(rpc({ method: "notifications/tools/list_changed" }));
    const stream = (await fetch(url, { headers: second.headers })).body.getReader();
    expect(Buffer.from((await stream.read()).value).toString()).toContain("list_changed");

    await fetch(url, { method: "DELETE", headers: first.headers });
    await until(() => first.server.input.destroyed);
    expect((await post(toolCall(2, "echo"), first.headers)).status).toBe(404);
  });

  test("clients without sessions may use the same ids at once", async () => {
    const child = await puppet();
    const { post } = await httpProxy(child.command);
    const headers = {
      "mcp-protocol-version": "2026-07-28",
      "mcp-method": "tools/call",
      "mcp-name": "echo",
    };
    const answers = ["a", "b"].map(async (who) =>
      (
        await post(
          toolCall(1, "echo", { who }, { _meta: { ...stateless(), progressToken: 1 } }),
          headers,
        )
      ).text(),
    );
    const server = await child.next();
    for (const { id, params } of [await server.next(), await server.next()]) {
      const { who } = params.arguments;
      server.send(
        rpc({
          method: "notifications/progress",
          params: { progressToken: params._meta.progressToken, who },
        }),
      );
      server.send(rpc({ id, result: { who } }));
    }
    const expected = (who) =>
      [
        rpc({ method: "notifications/progress", params: { progressToken: 1, who } }),
        rpc({ id: 1, result: { who } }),
      ]
        .map((data) => `event: message\ndata: ${data}\n\n`)
        .join("");
    expect(await Promise.all(answers)).toEqual(["a", "b"].map(expected));
  });

  test("a command that cannot be run leaves the client an error", async () => {
    const { post } = await httpProxy({ command: "/no/such/server", args: [] });
    expect((await (await post(rpc({ id: 0, method: "initialize" }))).json()).error.message).toMatch(
      /could not be started/,
    );
  });
});
