import { expect, test } from "vitest";
import { officeWith, tool, tools } from "../office.test-helpers.ts";
import { replay } from "../replay/replay.ts";
import { checkPolicy } from "./check.ts";

const check = (changes, more = []) =>
  checkPolicy(officeWith(changes), { tools: [...tools, ...more] });
const codesOf = ({ findings }) => findings.map(({ severity, code }) => `${severity} ${code}`);
const callsOf = ({ chain }) =>
  chain.map(({ steps }) => steps.map((step) => step.tool).join(" ")).join(" | ");

test("a sound policy has no finding, and each way out has a shortest chain that replays", async () => {
  const { ok, flows, findings } = await check({});
  expect({ ok, findings }).toEqual({ ok: true, findings: [] });
  const ways = flows.filter(
    ({ source, destination }) => source.key.startsWith("file") && destination !== "display",
  );
  expect(
    ways.map((flow) => [flow.source.key, flow.destination, flow.verdict, callsOf(flow)]),
  ).toEqual([
    ["file:/team/**", "email:*@corp.example", "allow", "send_email"],
    ["file:/team/**", "file:/team/**", "allow", "read_file write_file"],
    ["file:/team/hr/**", "email:*@corp.example", "ask", "send_email"],
  ]);
  for (const { chain, verdict } of flows) {
    expect((await replay(officeWith(), chain[0])).steps.at(-1).verdict).toBe(verdict);
  }
});

const mail = (writes, reads = "file:{attachments?}") => ({
  tools: { send_email: { reads, writes } },
});

// prettier-ignore
test.each([
  ["error no-manifest", {}, tool("export_all")],
  ["error uncovered-argument", mail(["email:{to}", "email:{cc?}"])],
  ["error uncovered-argument", mail(["email:{to}", "email:{cc?}", "email:{bcc?}"], [])],
  ["error uncovered-argument", { tools: { fetch_url: { reads: "url:{url}" } } }],
  ["error uncovered-argument", { tools: { get_job: { reads: "file:/team/jobs" } } }, tool("get_job", "callback_url?")],
  ["error uncovered-argument", { tools: { get_job: { reads: "file:/team/jobs" } } }, tool("get_job", "output_path?")],
  ["error unknown-argument", mail(["email:{to}", "email:{cc?}", "email:{bbc?}"])],
  ["error unknown-argument", { tools: { ping: { writes: "email:{to}" } } }, { name: "ping", inputSchema: { properties: { to: { type: "object", properties: { address: {} } } } } }],
  ["error role-mismatch", { tools: { write_file: { reads: "file:{path}" } } }],
  ["error role-mismatch", { tools: { get_salaries: {} } }, tool("get_salaries")],
  ["error unused-manifest", { tools: { write_file: null, wirte_file: { writes: "file:{path}" }, "*": {} } }],
  ["error ambiguous-tool", { tools: { "get_*": {}, "*_time": {} } }, tool("get_time")],
  ["error dead-rule", { sources: { "fiel:/team/legal/**": [] } }],
  ["error dead-rule", { sources: { "file:/team/hr": [] } }],
  ["error dead-rule", { sources: { prompt: { allow: "*", except: "emial:*" } } }],
  ["error dead-rule", { sources: { "repo:acme": [] }, tools: { get_repo: { reads: "repo:{owner}/{repo}" } } }, tool("get_repo", "owner, repo")],
  ["error dead-rule", { sources: { "repo:acme": [] }, tools: { get_repo: { reads: "repo:{owner}/{repo}" }, find_repo: { reads: "repo:*" } } }],
  ["error dead-rule", { sources: { prompt: { allow: "*", except: "file:/team" } } }],
  ["error dead-rule", { assert: [{ source: "url:*", never: "file:/team" }] }],
  ["error role-mismatch", { tools: { post: { writes: "url:{text|links}" } } }, tool("post", "text")],
  ["error role-mismatch", { tools: { send_invoice: { writes: "email:{email}" } } }, tool("send_invoice", "invoice_id, email")],
  ["error uncovered-argument", { tools: { get_job: { reads: "file:/team/jobs" } } }, tool("get_job", "upload_to?")],
  ["error role-mismatch", { tools: { add_event: { writes: "email:{cc?}" } } }, tool("add_event", "cc?")],
  ["warning wildcard-budget", { sources: { "file:/team/**": "*" } }],
  ["warning uncovered-origin", { tools: { get_ticket: { reads: "ticket:{id}" } } }, tool("get_ticket", "id")],
  ["warning unusable-tool", { sources: { "ticket:*": [] }, tools: { get_ticket: { reads: "ticket:{id}" } } }, tool("get_ticket", "id")],
  ["warning unchecked-links", { tools: { post: { writes: "chat:{channel}" } } }, tool("post", "channel, text")],
])("%s: %j", async (code, changes, ...more) => {
  expect(codesOf(await check(changes, more))).toContain(code);
});

const asserting = (source, never, changes = {}) =>
  checkPolicy(officeWith({ ...changes, assert: [{ source, never }] }));
const failure = ({ findings }) => findings.find(({ code }) => code.startsWith("assertion"));

test.each([
  ["file:/team/**", "url:*"],
  ["file:/team/**", "email:*@evil.example"],
  ["file:/team/hr/**", "file:*"],
  ["file:**/.env", ["display", "*"]],
  ["prompt", "file:/keys/**"],
])("%s never reaches %s", async (source, never) => {
  expect(failure(await asserting(source, never))).toBeUndefined();
});

const hr = (budget) => ({ "file:/team/hr/**": budget });
const notes = {
  sources: { ...hr(["display", "note:*"]), "note:*": ["display", "url:*"] },
  tools: { save_note: { writes: "note:{id}" }, get_note: { reads: "note:{id}" } },
};

// prettier-ignore
test.each([
  ["an approval", "email:*", {}, "send_email"],
  ["a rule inside it", "url:*", { sources: { "file:/team/hr/*/open.txt": "*" } }, "read_file fetch_url"],
  ["$named", "url:*", { sources: hr(["display", "url:$named"]) }, "read_file fetch_url"],
  ["$known", "url:*", { sources: { ...hr(["display", "url:$known"]), "links:*": "*" }, tools: { links: { reads: "links:all", vouches: "url:{result.url}" } } }, "read_file links fetch_url"],
  ["a variable", "url:*", { sources: hr(["display", "url:${tenant.host}"]) }, "read_file fetch_url"],
  ["a handle", "url:*", { sources: hr({ allow: "url:api.example", seal: true }) }, "read_file fetch_url"],
  ["a declassifier", "url:*", { sources: hr({ allow: [], seal: true }), tools: { total: { declassifies: { from: "file:/team/hr/**", to: "*", output: "number" } } } }, "read_file total fetch_url"],
  ["storage with no labels", "url:*", notes, "read_file save_note | get_note fetch_url"],
])("an assertion fails through %s", async (_, never, changes, calls) => {
  const finding = failure(await asserting("file:/team/hr/**", never, changes));
  expect([finding.code, callsOf(finding)]).toEqual(["assertion-failed", calls]);
});

test("storage that keeps labels is no way out, and one that does not is reported", async () => {
  const labelled = await asserting("file:/team/hr/**", "url:*", {
    ...notes,
    kinds: { note: { storage: true } },
  });
  expect(codesOf(labelled)).toEqual(["warning wildcard-budget"]);
  expect(codesOf(await checkPolicy(officeWith(notes)))).toContain("warning unlabelled-storage");
});

test("a budget for unknown history is warned of, and is no dead rule", async () => {
  const report = await checkPolicy(officeWith({ sources: { "unlabelled:*": "display" } }));
  expect(codesOf(report)).toContain("warning unlabelled-history");
  expect(codesOf(report).join()).not.toContain("dead-rule");
});

test("an open budget with no example is not taken for proof", async () => {
  const changes = {
    tools: { read_file: null, send_email: null, grep: { reads: "file:{dir}/**" } },
  };
  expect(failure(await asserting("file:/team/**", "file:*", changes)).code).toBe(
    "assertion-unproven",
  );
});

test("a link in a reply is a way out, though no tool writes to a URL", async () => {
  const changes = { sources: hr(["display", "url:a.example"]), tools: { fetch_url: null } };
  expect(failure(await asserting("file:/team/hr/**", "url:*", changes)).code).toBe(
    "assertion-unproven",
  );
});

test("among many writers, the one that a budget serves is found", async () => {
  const many = Array.from({ length: 100 }, (_, at) => [
    `put_${at}`,
    { writes: [`box:${at}`, "sms:{copy?}"] },
  ]);
  const changes = { sources: hr(["display", "box:99", "sms:*"]), tools: Object.fromEntries(many) };
  expect(callsOf(failure(await asserting("file:/team/hr/**", "sms:*", changes)))).toBe(
    "read_file put_99",
  );
});
