import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { sandbox } from "../cli.test-helpers.ts";
import { connect, programOf, stdio } from "./proxy.test-helpers.ts";

test("with an entry's own HOME, ~ is the user's in the policy, and the server's in a call", async () => {
  const box = sandbox({ "user/.ssh/key": "", "own/pay": "", "own/notes": "Mine" });
  const [user, own] = [join(box.directory, "user"), join(box.directory, "own")];
  const sources = { "*": "*", "file:~/.ssh/**": [], [`file:${own}/pay`]: [] };
  const tools = { read_text_file: { reads: "file:{path}" } };
  box.write("policy.yaml", JSON.stringify({ version: 1, sources, tools }));
  const [command, ...args] = programOf("server-filesystem", box.directory);
  const files = { command, args, env: { HOME: own, USERPROFILE: own } };
  const config = box.write("mcp.json", JSON.stringify({ mcpServers: { files } }));
  const env = { HOME: user, USERPROFILE: user };
  await box.run(["wrap", "--policy", "policy.yaml", config], { env });

  const entry = JSON.parse(readFileSync(config, "utf8")).mcpServers.files;
  const client = await connect(stdio(box, [entry.command, ...entry.args], { env: entry.env }));
  const read = (path) => client.callTool({ name: "read_text_file", arguments: { path } });
  expect((await read("~/notes")).content).toMatchObject([{ text: "Mine" }]);
  for (const path of [join(user, ".ssh/key"), "~/pay"])
    expect((await read(path))._meta).toHaveProperty(["chaincaps/denial"]);
});
