import { once } from "node:events";
import { expect, test } from "vitest";
import { sandbox } from "../cli.test-helpers.ts";
import { oauthServer } from "../sign-in/oauth-server.test-helpers.ts";
import { connect, openPolicy, proxied, stdio, until } from "./proxy.test-helpers.ts";

test("a host's error names the command that signs in, and then the server works", async () => {
  const box = sandbox({ "policy.yaml": openPolicy });
  const server = await oauthServer();
  const start = () => connect(stdio(box, proxied("--name", "notes", "--url", server.url.href)));

  const { message } = await start().catch((error) => error);
  const named = /`chaincaps (login .*?)`/.exec(message)[1].replace(/['"]/g, "").split(" ");
  const login = box.start([...named, "--no-browser"], { env: { CHAINCAPS_HOME: "elsewhere" } });
  let printed = "";
  login.stdout.on("data", (chunk) => (printed += chunk));
  const ended = once(login, "close");
  await fetch(await until(() => /^http\S+(?=\n)/m.exec(printed)?.[0]));
  expect([(await ended)[0], printed]).toEqual([0, expect.stringContaining("Signed in")]);

  const client = await start();
  server.access.clear();
  expect((await client.callTool({ name: "get_note" })).content[0].text).toBe("A note");

  box.write("host.json", JSON.stringify({ mcpServers: { notes: { url: server.url } } }));
  expect((await box.run(["init", "--config", "host.json"])).stdout).toContain("get_note");

  expect((await box.run(["login", "--forget", server.url.href])).stdout).toMatch("Deleted");
  await expect(client.callTool({ name: "get_note" })).rejects.toThrow("chaincaps login");
});
