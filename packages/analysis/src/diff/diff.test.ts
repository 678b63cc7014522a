import { expect, test } from "vitest";
import { officeWith } from "../office.test-helpers.ts";
import { replay } from "../replay/replay.ts";
import { diffPolicies } from "./diff.ts";

const work = (budget) => ({ sources: { "file:/team/**": budget } });
const mail = { reads: "file:{attachments?}", writes: ["email:{to}", "email:{cc?}"] };
const notes = {
  sources: { "file:/team/**": ["display", "note:*"], "note:*": ["display", "url:*"] },
  tools: { save_note: { writes: "note:{id}" }, get_note: { reads: "note:{id}" } },
};

// prettier-ignore
const widenings = [
  ["a wider budget", {}, work(["internal", "email:*"])],
  ["ask in place of deny", {}, work({ allow: "internal", ask: "url:*" })],
  ["allow in place of ask", {}, { sources: { "file:/team/hr/**": ["display", "email:*@corp.example"] } }],
  ["a bound scope", {}, work(["internal", "email:$named"])],
  ["an inner rule removed", {}, { sources: { "file:/team/hr/**": null } }],
  ["an overlapping rule removed", {}, { sources: { "file:**/.env": null } }],
  ["a new default", {}, { sources: { "*": "internal" } }],
  ["an exception removed", {}, { sources: { prompt: "*" } }],
  ["** in place of *", work(["display", "file:/out/*"]), work(["display", "file:/out/**"])],
  ["http as well", work(["display", "url:https://a.example"]), work(["display", "url:a.example"])],
  ["a dropped argument", {}, { tools: { send_email: mail } }],
  ["a dropped attachment", {}, { tools: { send_email: { writes: [...mail.writes, "email:{bcc?}"] } } }],
  ["a sink with no writes", {}, { tools: { write_file: {} } }],
  ["a source with no reads", {}, { tools: { read_file: {} } }],
  ["a ceiling removed", { tools: { write_file: { writes: "file:{path}", exec: "file:/team/a/**" } } }, {}],
  ["a new tool", {}, { tools: { upload: { writes: "url:{url}" } } }],
  ["a seal removed", work({ allow: "internal", seal: true }), {}],
];

test.each(widenings)("%s opens a flow, and undoing it closes one", async (_, older, newer) => {
  const [before, after] = [officeWith(older), officeWith(newer)];
  const { opened } = await diffPolicies(before, after);
  expect(opened).not.toEqual([]);
  for (const change of opened) {
    expect((await replay(after, change.chain[0])).steps.at(-1).verdict).toBe(change.after);
  }
  expect((await diffPolicies(after, before)).closed.length).toBe(opened.length);
});

test.each(widenings.slice(0, 10))("undoing %s opens nothing", async (_, older, newer) => {
  expect((await diffPolicies(officeWith(newer), officeWith(older))).opened).toEqual([]);
});

test("a kind that no longer keeps labels opens a flow between conversations", async () => {
  const labelled = officeWith({ ...notes, kinds: { note: { storage: true } } });
  const { opened } = await diffPolicies(labelled, officeWith(notes));
  expect(opened).toContainEqual(
    expect.objectContaining({ source: "file:/team/**", destination: "url:*" }),
  );
  expect((await diffPolicies(officeWith(notes), labelled)).opened).toEqual([]);
});

test("the same meaning in other words changes nothing", async () => {
  const spelled = work(["file:/team/**", "email:*@CORP.example", "display"]);
  expect(await diffPolicies(officeWith(), officeWith(spelled))).toEqual({ opened: [], closed: [] });
});
