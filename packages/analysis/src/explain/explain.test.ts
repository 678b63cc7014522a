import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createGuard, definePolicy, loadPolicy, memoryStore } from "@chaincaps/core";
import { afterAll, describe, expect, test } from "vitest";
import { stringify } from "yaml";
import { office } from "../office.test-helpers.ts";
import { replay } from "../replay/replay.ts";
import { explainCall, explainDecision } from "./explain.ts";

const folder = mkdtempSync(join(tmpdir(), "chaincaps-explain-"));
afterAll(() => rmSync(folder, { recursive: true }));
const [file, text] = [join(folder, "policy.yaml"), stringify(office)];
writeFileSync(file, text);
const policy = loadPolicy(file);

const read = (path) => ({ tool: "read_file", args: { path } });
const send = (to) => ({ tool: "send_email", args: { to } });
const explain = (...steps) => explainCall(policy, { id: "why", steps });
async function verdictUnder(edit, ...steps) {
  const edited = definePolicy({ version: 1, extends: file, ...edit });
  return (await replay(edited, { id: "edited", steps })).steps.at(-1).verdict;
}

test("it names the line, and its edit opens one origin to one destination", async () => {
  const { verdict, reasons, edit } = await explain(read("/team/hr/a"), send("x@out.example"));
  expect(verdict).toBe("deny");
  expect(text.split("\n")[reasons[0].source.rule.line - 1]).toContain("file:/team/hr/**");
  expect(await verdictUnder(edit, read("/team/hr/a"), send("x@out.example"))).toBe("allow");
  expect(await verdictUnder(edit, read("/team/hr/a"), send("y@out.example"))).toBe("deny");
  expect(await verdictUnder(edit, read("/team/hr/b"), send("x@out.example"))).toBe("deny");
  expect(await verdictUnder(edit, read("/team/hr/a"), send("kim@corp.example"))).toBe("ask");
});

test("an exception stays in force for everything else", async () => {
  const write = (path) => ({ tool: "write_file", args: { path } });
  const { edit } = await explain(write("/keys/a"));
  expect([
    await verdictUnder(edit, write("/keys/a")),
    await verdictUnder(edit, write("/keys/b")),
  ]).toEqual(["allow", "deny"]);
});

test("every source that stands in the way is in the edit, the default too", async () => {
  const { edit } = await explain(read("/team/a"), read("/home/b"), send("x@out.example"));
  expect(Object.keys(edit.sources).sort()).toEqual(["file:/home/b", "file:/team/a"]);
});

test("an unknown tool gets a manifest, and an ambiguous argument no edit", async () => {
  expect(
    (await explain({ tool: "notify", args: { url: "https://a.example" } })).edit.tools.notify
      .writes,
  ).toContain("url:{url}");
  const relative = await explain(read("a.txt"));
  expect([relative.code, relative.edit]).toEqual(["ambiguous-argument", undefined]);
});

test("an earlier call that was denied is pointed out", async () => {
  expect(await explain(read("/team/.env"), send("x@out.example"))).toMatchObject({
    verdict: "allow",
    skipped: [1],
  });
});

test("a guard's own decision gets the same edit", async () => {
  const conversation = createGuard({ policy }).conversation("live");
  await conversation.run(read("/team/a"), () => "text");
  const { edit } = explainDecision(policy, await conversation.check(send("x@out.example")));
  expect(edit).toEqual((await explain(read("/team/a"), send("x@out.example"))).edit);
  expect(edit).toBeDefined();
});

describe("with a label on what was read", () => {
  const write = (path) => ({ tool: "write_file", args: { path } });
  const labelledFile = join(folder, "labelled.yaml");
  const sources = { "file:/work/**": ["display", "file:*"], "file:/open/**": "*" };
  const tools = {
    read_file: { reads: "file:{path}" },
    write_file: { writes: "file:{path}" },
    send_email: { writes: "email:{to}" },
  };
  writeFileSync(labelledFile, stringify({ version: 1, sources, tools }));
  const labelled = loadPolicy(labelledFile);
  const out = send("x@out.example");

  async function chat(guard, ...calls) {
    const conversation = guard.conversation(crypto.randomUUID());
    for (const call of calls) await conversation.run(call, () => "text");
    return conversation.check(out);
  }

  test.each([
    [["/open/copy"], ["file:/open/copy"], []],
    [["/work/summary"], ["file:/work/summary"], ["file:/work/summary"]],
    [["/open/second"], ["file:/open/second"], []],
    [["/work/plan", "/open/copy"], ["file:/open/copy"], ["file:/work/plan"]],
    [["/work/plan"], undefined, ["file:/work/plan"]],
  ])(
    "after %j, the advice is to forget %j and edit %j, and it works",
    async (paths, forget, keys) => {
      const store = memoryStore();
      const guard = createGuard({ policy: labelled, store });
      await chat(guard, read("/work/plan"), write("/open/copy"), write("/work/summary"));
      await chat(guard, read("/open/copy"), write("/open/second"));
      const [reads, labels] = [paths.map(read), await guard.labels()];

      const decided = explainDecision(labelled, await chat(guard, ...reads), { labels });
      const example = { id: "why", steps: [...reads, out] };
      const invented = await explainCall(labelled, example, { labelsFrom: store });
      for (const { verdict, edit, forget: named } of [decided, invented])
        expect([verdict, named, Object.keys(edit?.sources ?? {})]).toEqual(["deny", forget, keys]);

      for (const resource of forget ?? []) await guard.forget(resource);
      const edited = definePolicy({ version: 1, extends: labelledFile, ...decided.edit });
      expect((await chat(createGuard({ policy: edited, store }), ...reads)).verdict).toBe("allow");
    },
  );
});
