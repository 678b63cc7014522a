import { readFileSync, writeFileSync } from "node:fs";
import { httpListener } from "@chaincaps/testkit";
import { describe, expect, onTestFinished, test } from "vitest";
import { loadSqlite } from "./databases.test-helpers.ts";
import { machine, plainProxy } from "./host.test-helpers.ts";
import { send } from "./office.test-helpers.ts";
import { releases } from "./releases.test-helpers.ts";
import { answer } from "./server.mjs";

const ran = '{"id":"ran"}';
const inside = send("bob@corp.example");
const outside = send("eve@evil.example");

describe.each(releases)("a host that $name guarded", ({ path, text }) => {
  function open() {
    const opened = machine(path("policy.yaml"));
    onTestFinished(opened.remove);
    return opened;
  }

  describe.each([
    { config: "host.jsonc", leak: expect.stringContaining("budget-exceeded") },
    // It was wrapped with --shadow.
    { config: "host.toml", leak: ran },
  ])("$config", ({ config, leak }) => {
    const wrapped = text(`wrapped-${config}`);

    test("unwrap restores it to the byte", () => {
      const user = open();
      writeFileSync(user.path(config), wrapped);
      expect(user.run("unwrap", config).status).toBe(0);
      expect(readFileSync(user.path(config), "utf8")).toBe(text(config));
    });

    test("its command lines still start a proxy that reaches the server", async () => {
      const remote = await httpListener(({ method, body }) => {
        if (method !== "POST") return new Response(null, { status: 405 });
        const response = answer(JSON.parse(body));
        return response ? Response.json(response) : new Response(null, { status: 202 });
      });
      onTestFinished(() => remote.close());
      const env = { CHAINCAPS_HEADER_1: "Bearer made-up", TOKEN: "made-up", TEAM: "blue" };
      const lines = [...wrapped.matchAll(/args"?(?::| =) (\[.*?\])/g)];
      expect(lines).toHaveLength(2);
      for (const [, line] of lines) {
        const { folder, callThrough } = open();
        const args = JSON.parse(line).map((arg) =>
          arg.replace("/srv/agent", folder).replace("https://tickets.example", remote.url),
        );
        const calls = [{ tool: "list_rows", args: {} }, inside, outside];
        const texts = await callThrough(args.slice(args.indexOf("proxy")), calls, env);
        expect(texts).toEqual([ran, ran, leak]);
      }
      expect(remote.received[0].headers.authorization).toBe("Bearer made-up");
    });
  });

  test("a proxy finds the budget and the pins in its home", async () => {
    const user = open();
    loadSqlite(user.path("home/state.db"), text("home.sql"));
    // The changed tool goes first: a proxy that missed the pins would make new ones.
    const [changed] = await user.callThrough(plainProxy, [inside], { DESCRIPTION: "Changed." });
    expect(changed).toContain("definition-changed");
    const texts = await user.callThrough(plainProxy, [inside, outside]);
    expect(texts).toEqual([ran, expect.stringContaining("budget-exceeded")]);
  });
});
