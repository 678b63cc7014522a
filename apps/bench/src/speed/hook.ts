import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { auditLog } from "@chaincaps/audit";
import { createGuard, loadPolicy } from "@chaincaps/core";
import { chatId } from "@chaincaps/hooks";
import { sqliteStore } from "@chaincaps/store-sqlite";
import { near } from "./command.ts";
import { interleave, ratioOf, type Row, rowOf } from "./measure.ts";

const entry = near("../../../../packages/cli/bin/chaincaps.js");

/** A project that `chaincaps setup` has set up, with a home and a state directory of its own. */
function setUp(base: string) {
  const [project, home, state] = ["project", "home", "state"].map((name) => join(base, name)) as [
    string,
    string,
    string,
  ];
  for (const folder of [project, home]) mkdirSync(folder);
  writeFileSync(join(project, "README.md"), "A project.\n");
  const options = {
    cwd: project,
    env: { PATH: process.env.PATH, HOME: home, CHAINCAPS_HOME: state },
  };
  const node = (args: string[], input = "") =>
    execFileSync(process.execPath, args, { ...options, input, encoding: "utf8" });
  node([entry, "setup", "--host", "claude-code", "--yes"]);
  return { project, state, policy: join(project, "chaincaps.yaml"), node };
}

/** Makes a chat's earlier calls in this process, as thousands of hooks would take minutes. */
async function age(
  { project, state, policy }: ReturnType<typeof setUp>,
  session: string,
  calls: number,
) {
  const [store, log] = [sqliteStore(join(state, "state.db")), auditLog(join(state, "audit.jsonl"))];
  const guard = createGuard({ policy: loadPolicy(policy), store, onDecision: log });
  const conversation = guard.conversation(chatId("claude-code", session));
  for (let made = 0; made < calls; made++) {
    const args = { file_path: join(project, `src/${made}.js`) };
    await conversation.run({ tool: made % 4 === 3 ? "Edit" : "Read", args }, () => "");
  }
  log.close();
  store.close();
}

export async function hookRows(rounds: number): Promise<Row[]> {
  const bases = [10, 4000].map(() => realpathSync(mkdtempSync(join(tmpdir(), "chaincaps-speed-"))));
  try {
    const worlds = bases.map(setUp);
    const hooks = [];
    for (const [at, world] of worlds.entries()) {
      const { project, policy, node } = world;
      await age(world, "chat", at === 0 ? 10 : 4000);
      const tool = { tool_name: "Read", tool_input: { file_path: join(project, "README.md") } };
      const event = {
        hook_event_name: "PreToolUse",
        session_id: "chat",
        cwd: project,
        tool_use_id: "a",
        ...tool,
      };
      hooks.push(() => {
        if (
          node([entry, "hook", "--host", "claude-code", "--policy", policy], JSON.stringify(event))
        )
          throw new Error("The hook did not let the call through.");
      });
    }
    const bare = () => worlds[0]?.node(["-e", "0"]);
    const [reference, early, late] = await interleave([bare, ...hooks], rounds);
    return [
      rowOf({ work: "A hook, at call 10", reference: "`node -e 0`" }, ratioOf(early, reference), 1),
      rowOf({ work: "A hook, at call 4,000", reference: "At call 10" }, ratioOf(late, early), 1),
    ];
  } finally {
    for (const base of bases) rmSync(base, { recursive: true, force: true });
  }
}
