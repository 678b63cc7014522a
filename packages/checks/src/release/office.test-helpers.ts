// What the release that writes a fixture and the tests that open it must agree on. Add to it, but
// change nothing: approvals, pins and the history are bound to these exact values.
import { createGuard, parsePolicy } from "@chaincaps/core";

const disk = {
  "/srv/work/plan.md": { type: "file" },
  "/srv/work/docs/guide.md": { type: "file" },
  "/srv/work/hr/pay.csv": { type: "file" },
  "/srv/mirror/plan.md": { type: "link", target: "/srv/work/plan.md" },
};
const beneath = (folder) => Object.keys(disk).filter((path) => path.startsWith(`${folder}/`));

/** A made-up file system, which keeps this machine's paths out of what is stored. */
const files = {
  windows: false,
  home: "/home/ann",
  cwd: () => "/srv/agent",
  inspect: (path) => disk[path] ?? (beneath(path).length > 0 ? { type: "directory" } : undefined),
  list(folder) {
    const names = new Set(beneath(folder).map((path) => path.split(`${folder}/`)[1].split("/")[0]));
    return [...names].map((name) => ({ name, type: files.inspect(`${folder}/${name}`).type }));
  },
};

export function officeGuard(policyText, options = {}) {
  const policy = parsePolicy(policyText, { file: "/srv/agent/policy.yaml", files });
  return createGuard({ policy, files, ...options });
}

export const vars = { customer: { id: "7", email: "kim@customer.example" } };
export const pageId = "0f8fad5b-d9cb-469f-a165-70867728950e";
export const salaries = { rows: [{ name: "Zoë 🦊", pay: 91000 }] };
export const ownKey = "a made-up key that signs approvals";

export const send = (to, more = {}) => ({ tool: "send", args: { to, ...more } });
export const read = (path) => ({ tool: "read_file", args: { path } });
/** A call that needs an approval once the pay file has been read. */
export const askable = { ...send("bob@corp.example", { body: "Zoë's pay" }), id: "call-9" };

export const history = [
  { role: "user", text: "Read the plan." },
  { role: "assistant", text: "I’m looking.", callIds: ["call-1", "call-2"] },
  { role: "tool", callId: "call-1" },
  { role: "summary", text: "So far, nothing." },
];

export const definition = (name, description = "Looks a page up.") => ({
  name,
  title: "Look up",
  description,
  inputSchema: { type: "object", properties: { id: { type: "string" } } },
  outputSchema: { type: "object" },
  annotations: { readOnlyHint: true },
});

/** "ran" if the tool did, and otherwise the code that stopped it. */
export async function attempt(conversation, call, options = {}) {
  let ran = false;
  const { decision } = await conversation.run(call, () => (ran = true), options);
  return ran ? "ran" : decision.code;
}
