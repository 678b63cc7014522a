import { expect, test } from "vitest";
import { sandbox } from "../cli.test-helpers.ts";
import { connect, programOf, proxied, stdio } from "./proxy.test-helpers.ts";

test("--hints briefs the model, but not on its own files or on what it cannot hear", async () => {
  const box = sandbox();
  const policy = {
    version: 1,
    sources: { "file:*": { allow: ["*", "email:$named"], except: `file:${box.home}/**` } },
    tools: { read_text_file: { reads: "file:{path}" }, write_file: { writes: "file:{path}" } },
  };
  box.write("policy.yaml", JSON.stringify(policy));
  const server = programOf("server-filesystem", box.directory);
  const client = await connect(stdio(box, proxied("--hints", "--", ...server)));
  expect(client.getInstructions()).toContain(
    "- all files: only to all destinations (except certain files)\n",
  );
  const { tools } = await client.listTools();
  expect(tools.find(({ name }) => name === "write_file").description).toMatch(
    /.\n\nA call counts as sending to files\.$/,
  );
});
