import { limits } from "@chaincaps/core";
import * as office from "../office.test-helpers.ts";

const { askable, definition, history, officeGuard, read, send } = office;
const century = 100 * 365 * 24 * 3_600_000;

async function run(conversation, call, result = "ok") {
  const outcome = await conversation.run(call, () => result);
  if (!outcome.decision.executed) throw new Error(`${call.tool}: ${outcome.message}`);
  return outcome;
}

async function budgets(guard, shadow) {
  const start = (id, tool, args, result) => run(guard.conversation(id), { tool, args }, result);
  await start("file", "read_file", { path: "plan.md" });
  await start("link", "read_file", { path: "/srv/mirror/plan.md" });
  await start("folder", "search_files", { path: "/srv/work/docs" });
  await start("web", "fetch", { url: "https://news.example/today?page=2" });
  await start("repo", "read_repo", { owner: "Acme", repo: "Site" });
  await start("default", "query", { table: "orders" });
  await start("pass", "call_tool", { name: "translate_text", arguments: {} });
  const rows = Array.from({ length: limits.originsPerRule + 2 }, (_, id) => ({ id }));
  await start("merged", "list_rows", {}, rows);
  const lookup = { server: "wiki", tool: "lookup", args: { id: office.pageId } };
  await run(guard.conversation("page"), lookup);
  const ticket = { tool: "get_ticket", args: { id: "1" } };
  await run(guard.conversation("vars", { vars: office.vars }), ticket, { customer: "7" });
  await guard.conversation("prompt").beginTurn([]);
  await guard.conversation("given").labelContext({ budget: "internal" });
  await guard.conversation("unrecorded").beginTurn(history);
  await run(shadow.conversation("shadow"), read("/srv/work/.env"));

  const bound = guard.conversation("bound");
  await bound.addUserMessage("Mail named@out.example, and pay Acme.");
  await start("bound", "find_contact", {}, { email: "known@out.example" });
  await start("bound", "search_docs", {}, [{ id: "d1", owner: "reader@out.example" }]);

  await start("bound", "remember", { key: "frozen" });
  await start("file", "upload", { name: "main", key: "plans/q3" });
  await start("web", "write_file", { path: "/srv/work/news.md" });
  await guard.conversation("pass").labelStorage("memory:chats/7");
}

async function recordedHistory(conversation) {
  const [question, reply, , summary] = history;
  const turn = await conversation.beginTurn([question]);
  await turn.record({ texts: [reply.text], callIds: reply.callIds });
  await run(conversation, { ...read("plan.md"), id: "call-1" });
  await conversation.labelContext({ origins: [], text: summary.text });
}

async function approval(guard, id, answer) {
  const conversation = guard.conversation(id);
  await run(conversation, read("hr/pay.csv"));
  const { request } = await conversation.admit(askable, { pause: true });
  return answer && (await guard.approvals.answer(request.id, { ...answer, approver: "ann" })).token;
}

async function sealedValues(guard) {
  const conversation = guard.conversation("sealed");
  const query = { tool: "query", args: { table: "salaries" } };
  const { handle: value } = await run(conversation, query, office.salaries);
  const content = [{ type: "text", text: "One row." }];
  const mcpResult = { content, structuredContent: office.salaries };
  const { handle: structured } = await run(conversation, query, mcpResult);
  const getSecret = { tool: "get_secret", args: { name: "weather" } };
  const { handle: secret } = await run(conversation, getSecret, "made-up-key");
  const { handle: failed } = await conversation.run(query, () => Promise.reject(new Error("down")));

  const child = await guard.conversation("parent").isolate("reader");
  await run(child, read("plan.md"));
  const { handle: answer } = await child.finish("The plan is fine.");

  const analyst = guard.conversation("declassified");
  const { handle } = await run(analyst, query, office.salaries);
  await run(analyst, { tool: "average", args: { of: handle } }, 91000);
  return { value, structured, secret, failed, answer };
}

/** Leaves one of everything in a store, and returns what an application would have kept. */
export async function writeState(policyText, options) {
  const open = (more) => officeGuard(policyText, { approvalTtlMs: century, ...options, ...more });
  const guard = open();
  await budgets(guard, open({ mode: "shadow" }));
  await recordedHistory(guard.conversation("history"));
  const handles = await sealedValues(guard);

  await approval(guard, "pending");
  const token = await approval(guard, "approved", { allow: true });
  await approval(open({ approvalKey: office.ownKey }), "own-key", { allow: true });
  await approval(open({ approvalTtlMs: 0 }), "expired");
  await approval(guard, "refused", { allow: false });
  await approval(guard, "used", { allow: true });
  await run(guard.conversation("used"), askable);
  await approval(guard, "granted", { allow: true, scope: "conversation" });
  await run(guard.conversation("granted"), askable);
  // A denial, for the audit log.
  await office.attempt(guard.conversation("file"), send("eve@evil.example"));

  await guard.definitions.review("wiki", [definition("lookup"), definition("edit_page")]);
  await guard.definitions.review("wiki", [definition("edit_page", "Changed.")]);

  // It never ends, as if its process had died, and so leaves a hold behind.
  const heldAt = Date.now();
  const attaching = send("bob@corp.example", { attachments: ["docs/guide.md"] });
  await guard.conversation("held").admit(attaching);

  return { conversations: (await guard.conversations()).sort(), handles, token, heldAt };
}
