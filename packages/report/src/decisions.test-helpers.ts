import { createGuard } from "@chaincaps/core";

const policy = {
  version: 1,
  sources: {
    "doc:hr/*": { allow: ["display"], ask: ["email:*@corp.example"] },
    "doc:team/*": ["display", "email:*@corp.example"],
    "doc:open/*": ["*"],
    "doc:vault/*": { allow: ["email:*@corp.example"], seal: true },
    "ticket:*": [],
    "ticket:own": ["display"],
    "doc:keys/*": [],
  },
  tools: {
    read: { reads: ["doc:{name}"] },
    ticket: { reads: ["ticket:{result.owner}"] },
    send: { writes: ["email:{to}"] },
  },
};

/** A real guard, and the decisions that it has made. */
export function recording(options = {}) {
  const decisions = [];
  const guard = createGuard({ policy, ...options, onDecision: (one) => void decisions.push(one) });
  const run = (tool, args, id = "chat") =>
    guard.conversation(id).run({ tool, args }, () => ({ owner: "ann" }), { pause: true });
  async function askAndAnswer(to, allow) {
    const { request } = await run("send", { to });
    await guard.approvals.answer(request.id, { allow, approver: "kim" });
    await run("send", { to });
  }
  return { guard, decisions, run, askAndAnswer };
}
