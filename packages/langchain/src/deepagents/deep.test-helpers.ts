import { InMemoryStore, MemorySaver } from "@langchain/langgraph";
import { createDeepAgent } from "deepagents";
import { createGuard } from "../mod.ts";
import { call, inside, mail, office, outside, say, script } from "../office.test-helpers.ts";
import { guardDeepAgent } from "./mod.ts";

export const write = (file_path, content = "Notes") => call("write_file", { file_path, content });
export const open = (file_path) => call("read_file", { file_path });
export const grep = (pattern, path = "/") => call("grep", { pattern, path });
export const task = (subagent_type = "general-purpose") =>
  call("task", { description: "Go.", subagent_type });
/** The mail that would leak, and beside it the one that is allowed. */
export const mailBoth = () => [mail(outside), mail(inside)];

/** The office, where files are open to all, and salaries may be saved in them. */
export function deepOffice(params = {}, { policy = {}, options = {}, mode = "enforce" } = {}) {
  const { tools, mailed } = office();
  const decisions = [];
  const guard = createGuard({
    mode,
    onDecision: (decision) => void decisions.push(decision),
    policy: {
      version: 1,
      extends: ["@chaincaps/packs/deepagents"],
      sources: {
        "memory:*": "*",
        "doc:menu": "*",
        "doc:salaries": ["display", "email:*@corp.example", "memory:*"],
        ...policy.sources,
      },
      tools: { read: { reads: "doc:{name}" }, mail: { writes: "email:{to}" }, ...policy.tools },
    },
  });
  const shared = { tools, store: new InMemoryStore(), checkpointer: new MemorySaver(), ...params };
  const agent = (model, more = {}) =>
    createDeepAgent(guardDeepAgent({ model, ...shared, ...more }, { guard, ...options }));

  /** Runs one turn of a thread. Gives whom it mailed, and all that the model was sent. */
  async function turn(thread_id, replies, more = {}, input = say()) {
    const model = script(...replies);
    const before = mailed.length;
    const state = await agent(model, more).invoke(input, { configurable: { thread_id } });
    const seen = JSON.stringify(model.calls.map(({ messages }) => messages));
    return { mailed: mailed.slice(before).sort(), seen, state };
  }
  return { guard, tools, agent, turn, decisions, mailed };
}

export const both = [outside, inside].sort();
