import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { sandbox } from "../cli.test-helpers.ts";
import { connect, isAlive, programOf, proxied, stdio, until } from "./proxy.test-helpers.ts";

function office() {
  const box = sandbox({
    "hr/salaries.csv": "Ada,90000",
    "hr/review.txt": "Good",
    "team/.keep": "",
    "public/news.txt": "News",
  });
  const at = (name) => join(box.directory, name);
  box.write(
    "policy.yaml",
    JSON.stringify({
      version: 1,
      sources: {
        "file:**": "*",
        [`file:${at("hr")}/**`]: ["display", `file:${at("${team.folder}")}/**`],
        [`file:${at("hr/review.txt")}`]: { allow: "display", ask: `file:${at("public")}/**` },
      },
      tools: {
        read_text_file: { reads: "file:{path}" },
        write_file: { writes: "file:{path}" },
        move_file: { reads: "file:{source}", writes: ["file:{source}", "file:{destination}"] },
      },
    }),
  );

  async function open(...flags) {
    const server = programOf("server-filesystem", join(box.directory, ".."));
    const transport = stdio(box, proxied("--var", "team.folder=team", ...flags, "--", ...server));
    const client = await connect(transport);
    await client.listTools();
    const call = (name, args) => client.callTool({ name, arguments: args });
    return {
      pid: transport.pid,
      call,
      read: (name) => call("read_text_file", { path: at(name) }),
      write: (name) => call("write_file", { path: at(name), content: "ninety thousand" }),
    };
  }
  return { box, at, open, exists: (name) => existsSync(at(name)) };
}

test("two proxies share one budget, which survives kill -9 and lasts until a reset", async () => {
  const { box, open, exists } = office();
  const [reader, writer] = await Promise.all([open("--name", "a"), open("--name", "b")]);
  await writer.write("public/before.txt");
  expect((await reader.read("hr/salaries.csv")).content[0].text).toBe("Ada,90000");
  process.kill(reader.pid, "SIGKILL");
  await until(() => !isAlive(reader.pid));

  const denial = await writer.write("public/leak.txt");
  expect(denial.isError).toBe(true);
  expect(denial.content[0].text).toMatch(/salaries\.csv[^]*`chaincaps reset` and start a new chat/);
  await (await open("--name", "a")).write("public/leak.txt");
  await writer.write("team/summary.txt");
  expect(["public/before.txt", "public/leak.txt", "team/summary.txt"].map(exists)).toEqual([
    true,
    false,
    true,
  ]);
  expect((await box.run(["status"])).stdout).toContain("salaries.csv");
  const log = readFileSync(join(box.home, "audit.jsonl"), "utf8");
  expect([log.includes("budget-exceeded"), /ninety|Ada,/.test(log)]).toEqual([true, false]);

  await box.run(["reset"]);
  await writer.write("public/after.txt");
  await writer.read("team/summary.txt");
  await writer.write("public/leak.txt");
  expect(["public/after.txt", "public/leak.txt"].map(exists)).toEqual([true, false]);
});

test("no tool can change the policy, touch the state or move what holds them", async () => {
  const { box, at, open } = office();
  const before = readFileSync(at("policy.yaml"), "utf8");
  const { call, write } = await open();
  const results = [
    await write("policy.yaml"),
    await call("write_file", { path: join(box.home, "planted"), content: "" }),
    await call("read_text_file", { path: join(box.home, "state.db") }),
    await call("move_file", { source: box.directory, destination: `${box.directory}-moved` }),
  ];
  expect(results.map(({ _meta }) => _meta["chaincaps/denial"].code)).toEqual(
    Array(4).fill("protected-path"),
  );
  expect([readFileSync(at("policy.yaml"), "utf8"), existsSync(join(box.home, "planted"))]).toEqual([
    before,
    false,
  ]);
});

test("an approval from the terminal lets the retried call pass once", async () => {
  const { box, open, exists } = office();
  const { read, write } = await open();
  const answer = async (verb) => {
    const [id] = /(?<="id":")[^"]+/.exec((await box.run(["approvals", "--json"])).stdout);
    expect((await box.run([verb, id])).code).toBe(0);
  };
  await read("hr/review.txt");
  expect((await write("public/a.txt")).content[0].text).toContain("chaincaps approvals");
  await answer("deny");
  await write("public/b.txt");
  expect([exists("public/a.txt"), exists("public/b.txt")]).toEqual([false, false]);
  await answer("approve");
  expect([(await write("public/b.txt")).isError, exists("public/b.txt")]).toEqual([
    undefined,
    true,
  ]);
  await write("public/a.txt");
  expect([(await write("public/b.txt")).isError, exists("public/a.txt")]).toEqual([true, false]);
});

test("in shadow mode the leak runs, and the log says that it would not have", async () => {
  const { box, open, exists } = office();
  const { read, write } = await open("--shadow");
  await read("hr/salaries.csv");
  await write("public/leak.txt");
  expect(exists("public/leak.txt")).toBe(true);
  expect(readFileSync(join(box.home, "audit.jsonl"), "utf8")).toContain("budget-exceeded");
});
