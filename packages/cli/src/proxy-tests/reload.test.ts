import { userInfo } from "node:os";
import { join } from "node:path";
import { readAuditRecords } from "@chaincaps/audit";
import { expect, test } from "vitest";
import { sandbox } from "../cli.test-helpers.ts";
import { connect, programOf, proxied, sdks, until } from "./proxy.test-helpers.ts";

test("a proxy follows its policy, and keeps tools from the files of each edit", async () => {
  const policy = (more = "") =>
    `version: 1\n${more}\nsources: { "*": "*" }\ntools: { write_file: { writes: "file:{path}" } }`;
  const box = sandbox({ "policy.yaml": policy() });
  const [command, ...args] = proxied("--", ...programOf("server-filesystem", box.directory));
  const place = { cwd: box.directory, env: box.env, stderr: "pipe" };
  const transport = new sdks["1.x"].Stdio({ command, args, ...place });
  let log = "";
  transport.stderr.on("data", (chunk) => (log += chunk));
  const client = await connect(transport);
  const denialOf = async (name) => {
    const write = { path: join(box.directory, name), content: "" };
    const { _meta } = await client.callTool({ name: "write_file", arguments: write });
    return _meta?.["chaincaps/denial"].code;
  };

  box.write("policy.yaml", policy("extends: ./more.yaml"));
  await until(() => log.includes("the last good one stays in force"));
  expect([await denialOf("notes"), await denialOf("more.yaml")]).toEqual([
    undefined,
    "protected-path",
  ]);

  box.write("more.yaml", "version: 1\ntools: { list_allowed_directories: {} }");
  await until(() => log.includes("now in force"));
  expect((await client.callTool({ name: "list_allowed_directories" })).isError).toBeUndefined();
  for (const name of ["policy.yaml", "more.yaml", "../home/state.db"])
    expect(await denialOf(name)).toBe("protected-path");
  const records = [...readAuditRecords(join(box.home, "audit.jsonl"))];
  expect(records.filter(({ action }) => action)).toMatchObject([
    {
      action: "policy",
      previous: records[0].policy,
      policy: records.at(-1).policy,
      by: userInfo().username,
    },
  ]);
});
