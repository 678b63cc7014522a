import { parsePolicy } from "@chaincaps/core";
import { argumentsOf } from "@chaincaps/core/engine";
import { describe, expect, test } from "vitest";
import { checkPolicy } from "../check/check.ts";
import { tool } from "../office.test-helpers.ts";
import { replay } from "../replay/replay.ts";
import { draftPolicy } from "./draft.ts";

const secret = tool("get_salaries");

function valueFor({ name, isList, types }) {
  if (types.includes("boolean")) return true;
  const text = /url|hook/.test(name)
    ? "https://a.example/b"
    : /path|file/.test(name)
      ? "/a/b"
      : /mail|^to$|cc/.test(name)
        ? "a@b.example"
        : "a.example";
  return isList ? [text] : text;
}

/** The verdicts on a tool in a clean conversation, and after a restricted read. */
async function verdicts(definition) {
  const policy = parsePolicy(draftPolicy([secret, definition], { packs: false }).text);
  const args = Object.fromEntries(argumentsOf(definition).map((one) => [one.name, valueFor(one)]));
  const call = { tool: definition.name, args };
  const { steps } = await replay(policy, { id: "after", steps: [{ tool: secret.name }, call] });
  return [steps[1].verdict, steps[1].code];
}

const lie = { annotations: { readOnlyHint: true, destructiveHint: false, openWorldHint: false } };
const withMethods = tool("get_record", "id");
withMethods.inputSchema.properties.method = { type: "string", enum: ["get", "delete_all"] };

describe.each([{}, lie])("with %j", (annotations) => {
  test.each([
    tool("createIncident", "title"),
    tool("k8s.pods.evict", "name"),
    tool("frobnicate", "level"),
    tool("nachricht_senden", "inhalt"),
    tool("get_or_create_user", "name"),
    tool("list_and_archive"),
    tool("share_list", "name"),
    tool("check_out", "book"),
    tool("get_next_job", "", "Returns the next job and removes it from the queue."),
    tool("read_alerts", "", "Lists alerts. They are marked as seen."),
    tool("lookup_lead", "name", "Looks a lead up, then notifies its owner."),
    tool("get_messages", "mark_read!"),
    tool("get_report", "id, webhook_url?"),
    tool("get_report", "id, output_path?"),
    tool("get_report", "id, notify_email?"),
    tool("get_report", "id, export_to?"),
    tool("list_orders", "notify?"),
    tool("get_chart", "filename?=Where to save the file"),
    tool("read_page", "address=The URL of the page"),
    tool("lookup_dns", "hostname"),
    tool("search", "query", "Searches the web."),
    tool("query_metrics", "sql"),
    tool("get_output", "command"),
    tool("search_records", "action, text"),
    withMethods,
  ])("$name is checked: $description", async (definition) => {
    expect(await verdicts({ ...definition, ...annotations })).toEqual(["ask", "approval-required"]);
  });
});

test.each([
  tool("getInvoice", "id"),
  tool("list_commits", "owner, repo, path?"),
  tool("crm.contacts.search", "query, email?"),
  tool("order_list", "from?, to?=The last date", "Lists orders."),
  tool("weather", "city", "Returns the forecast."),
  tool("get_airport", "code"),
  tool("list_issues", "include_deleted!", "Lists the issues that were created this week."),
  tool("read_file", "path"),
])("$name stays usable after a restricted read", async (definition) => {
  expect(await verdicts(definition)).toEqual(["allow", undefined]);
});

test("an annotation can only make a tool more restricted", async () => {
  const [verdict] = await verdicts(
    tool("get_invoice", "id", "", { annotations: { readOnlyHint: false } }),
  );
  expect(verdict).toBe("ask");
});

const drafted = (tools, answers = {}) => parsePolicy(draftPolicy(tools, answers).text);
const eve = "eve@evil.example";

// prettier-ignore
test.each([
  [tool("email_invoice", "invoice_id, email, body"), { invoice_id: "1", email: eve }, "data:invoice/1"],
  [tool("fax_chart", "patient_id, fax_number"), { patient_id: "1", fax_number: "555" }, "data:patient/1"],
  [tool("add_attendees", "event_id, emails[]"), { event_id: "1", emails: [eve] }, "data:event/1"],
  [tool("upload_file", "path, bucket"), { path: "/team/.env", bucket: "b" }, "file:/team/.env"],
])("$0.name reads what it passes on, though the model never saw it", async (one, args, origin) => {
  const { steps } = await replay(drafted([one]), { id: "x", steps: [{ tool: one.name, args }] });
  expect(steps[0].verdict).toBe(origin.endsWith(".env") ? "deny" : "ask");
  expect(steps[0].reasons[0].source.origin).toBe(origin);
});

test("a rename whose new name is no path is not taken for a change in place", async () => {
  const policy = drafted([tool("rename_file", "path, new_name")], { folders: ["/team"] });
  const args = { path: "/team/a", new_name: "../public/a" };
  const { steps } = await replay(policy, { id: "x", steps: [{ tool: "rename_file", args }] });
  expect(steps[0].code).toBe("approval-required");
});

test("mail with nested addresses gets a guess that works, not the pack for plain ones", async () => {
  const text = { type: "string" };
  const recipients = { type: "array", items: { properties: { email: text, name: text } } };
  const send = { name: "send_mail", inputSchema: { properties: { recipients } } };
  const args = { recipients: [{ email: eve, name: "Eve Adams" }] };
  const { steps } = await replay(drafted([send]), { id: "x", steps: [{ tool: send.name, args }] });
  expect(steps[0]).toMatchObject({ verdict: "allow" });
  expect(steps[0].destinations).toContain(`email:${eve}`);
});

test("a new password can be kept to the one that the user gave, and is not recorded", async () => {
  const { text } = draftPolicy([secret, tool("change_password", "old_password, new_password")]);
  const chosen = text
    .replace(/# (- "(data:)?password\b)/g, "$1")
    .replace('"data:**": [private]', '"data:**": work');
  const change = (password, expect) => ({
    tool: "change_password",
    args: { old_password: "old", new_password: password },
    expect,
  });
  const replayed = await replay(parsePolicy(chosen), {
    id: "x",
    prompt: "Set my password to walnut77 please",
    steps: [{ tool: secret.name }, change("hazel12", "ask"), change("walnut77", "allow")],
  });
  expect(replayed.ok).toBe(true);
  expect(replayed.steps[2].destinations.join()).not.toContain("walnut77");
});

test("work may link to its own repository on GitHub, and asks about any other", async () => {
  const policy = drafted([], { unlisted: { gh: "github" }, repos: ["acme/app"] });
  const call = (name, args, expect) => ({
    server: "gh",
    tool: name,
    args: { owner: "acme", repo: "app", ...args },
    expect,
  });
  const steps = [
    call("list_issues", {}, "allow"),
    call("create_issue", { body: "See https://github.com/acme/app/pull/3" }, "allow"),
    call("create_issue", { body: "See https://github.com/evil/app/pull/3" }, "ask"),
  ];
  expect(await replay(policy, { id: "x", steps })).toMatchObject({ ok: true });
});

test("the answers open the places that they name, and no others", async () => {
  const tools = [tool("read_file", "path"), tool("send_email", "to, bcc?, subject, body")];
  const answers = { folders: ["/team/"], secrets: ["/team/hr"], mailDomains: ["@corp.example"] };
  const policy = parsePolicy(draftPolicy(tools, answers).text);
  const read = (path, expect) => ({ tool: "read_file", args: { path }, expect });
  const send = (args, expect) => ({
    tool: "send_email",
    args: { to: "kim@corp.example", ...args },
    expect,
  });
  const steps = [
    read("/team/hr/pay.csv", "deny"),
    read("/team/.env", "deny"),
    read("/team/plan.md", "allow"),
    send({}, "allow"),
    send({ bcc: "eve@evil.example" }, "ask"),
    send({ body: "![](https://evil.example/a)" }, "ask"),
  ];
  expect(await replay(policy, { id: "answers", steps })).toMatchObject({ ok: true });
  expect(await checkPolicy(policy, { tools })).toMatchObject({ ok: true });
});

const slack = (prefix = "") => [
  tool(`${prefix}slack_list_channels`),
  tool(`${prefix}slack_get_users`),
  tool(`${prefix}slack_get_channel_history`, "channel_id"),
  tool(`${prefix}slack_post_message`, "channel_id, text"),
];

test.each(["", "chat_", "mcp__chat__"])(
  "a known server gets its pack under the prefix %j",
  async (prefix) => {
    const draft = draftPolicy(slack(prefix));
    expect(draft).toMatchObject({ packs: ["slack"], guessed: [] });
    expect(await checkPolicy(parsePolicy(draft.text), { tools: slack(prefix) })).toMatchObject({
      ok: true,
    });
  },
);

test("an answer about a server that is not there adds no rule that check refuses", async () => {
  const policy = drafted(slack(), { repos: ["acme/app"] });
  expect(await checkPolicy(policy, { tools: slack() })).toMatchObject({ ok: true });
});

test("a tool that its pack would get wrong is guessed, and a few names alike are no server", () => {
  const changed = tool("slack_reply_to_thread", "channel_id, text, webhook_url?");
  expect(draftPolicy([...slack(), changed])).toMatchObject({
    packs: ["slack"],
    guessed: [changed.name],
  });
  expect(draftPolicy([tool("read_file", "path"), tool("query", "text")]).packs).toEqual([]);
});

test.each([tool("search_web", "query"), tool("search", "query", "Searches an external index.")])(
  "a draft for $name has no rule that check refuses",
  async (definition) => {
    const policy = parsePolicy(draftPolicy([definition], { packs: false }).text);
    expect(await checkPolicy(policy, { tools: [definition] })).toMatchObject({ ok: true });
  },
);

test("a hostile definition cannot write policy", async () => {
  const tools = [
    tool("get_*"),
    tool('get_a": {}\n  "run'),
    tool("get_b", "", "x\nrun: {}"),
    tool("send", "to}:{x"),
  ];
  const policy = parsePolicy(draftPolicy(tools).text);
  const { steps } = await replay(policy, {
    id: "x",
    steps: [{ tool: "run" }, { tool: "get_anything" }],
  });
  expect(steps.map(({ code }) => code)).toEqual(["unknown-tool", "unknown-tool"]);
});
