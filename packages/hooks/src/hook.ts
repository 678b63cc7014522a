// One event of a host, from its JSON to the answer's.
import { createGuard, type GuardOptions, type Store } from "@chaincaps/core";
import { beforeCall } from "./calls.ts";
import { chatId, findChat, noteLatest, parentsOf, saveChat } from "./chats.ts";
import {
  beforeEntering,
  onInstructions,
  onPrompt,
  settleFork,
  takeUnseenHistory,
} from "./context.ts";
import { type Answer, type HookEvent, parseEvent, toolUseOf } from "./event.ts";
import { claudeCode } from "./hosts/claude-code.ts";
import { codex } from "./hosts/codex.ts";
import type { HostName } from "./hosts/host.ts";
import { projectOf, settingsOf } from "./hosts/paths.ts";
import { afterCall } from "./results.ts";
import type { Scene } from "./scene.ts";
import { beforeSearch } from "./search.ts";
import { Runs } from "./shell/runs.ts";

export interface HookOptions extends Pick<Scene, "launcher" | "approvalHint"> {
  readonly host: HostName;
  /** The state directory, in which commands get their tickets and scratch folders. */
  readonly home: string;
  readonly guard: GuardOptions & { readonly store: Store };
}

async function beforeTool(scene: Scene): Promise<Answer> {
  const use = toolUseOf(scene.event);
  const action = scene.host.actionOf(use, scene.event);
  if (action.is === "call") {
    const deny = action.enters && (await beforeEntering(scene, action.enters));
    return deny ? { deny } : beforeCall(scene, use, action.call, action.unsupported);
  }
  if (action.is === "search") return beforeSearch(scene, use, action.folder);
  return (await import("./shell/command.ts")).beforeCommand(scene, use, action);
}

const afterTool = (scene: Scene) => afterCall(scene, toolUseOf(scene.event));

const handlers: Readonly<Record<string, ((scene: Scene) => Promise<Answer>) | undefined>> = {
  PreToolUse: beforeTool,
  PostToolUse: afterTool,
  PostToolUseFailure: afterTool,
  UserPromptSubmit: onPrompt,
  UserPromptExpansion: onPrompt,
  InstructionsLoaded: onInstructions,
  async SessionStart({ guard, conversation, chat }) {
    await noteLatest(guard.store, conversation.id, chat);
    return {};
  },
};

/** Whether a chat begins with another's history. Its start says so, or if we missed that, its transcript. */
function isFork(event: HookEvent): boolean {
  return event.name === "SessionStart"
    ? event.fields.source === "fork"
    : parentsOf(event).length > 0;
}

async function openScene(event: HookEvent, options: HookOptions): Promise<Scene> {
  const { store, readOnly = [] } = options.guard;
  const id = chatId(options.host, event.session);
  const known = await findChat(store, id);
  const chat = known ?? { project: projectOf(event.cwd), isUnsettledFork: isFork(event) };
  const runs = await Runs.load(store, options.home);
  const guard = createGuard({
    newConversationHint: "A new chat starts with a clean budget.",
    // Or every edit would add a label, and each command would carry them all on to what it writes.
    leanLabels: true,
    ...options.guard,
    store: runs.labelling(),
    readOnly: [...readOnly, ...settingsOf(chat.project)],
  });
  const host = options.host === "codex" ? codex : claudeCode;
  const scene = {
    ...options,
    host,
    event,
    chat,
    guard,
    runs,
    conversation: guard.conversation(id),
  };
  if (!known && (event.fields.source === "resume" || event.fields.source === "compact"))
    await takeUnseenHistory(scene);
  // Another event may have come before the start that says it is a fork.
  if (!known || (event.fields.source === "fork" && !chat.isUnsettledFork))
    await saveChat(store, id, { ...chat, isUnsettledFork: isFork(event) });
  return scene;
}

/**
 * Judges one event, and returns what to print for the host. If it rejects, the host must block.
 *
 * @example
 * process.stdout.write(await handleEvent(readFileSync(0, "utf8"), options));
 */
export async function handleEvent(input: string, options: HookOptions): Promise<string> {
  const event = parseEvent(input);
  const handler = Object.hasOwn(handlers, event.name) ? handlers[event.name] : undefined;
  if (handler === undefined) return "";
  const scene = await openScene(event, options);
  const { host, chat, runs, guard } = scene;
  const hasExited = host.reportsExit && event.name === "PostToolUse";
  await runs.finishEnded(hasExited ? toolUseOf(event).id : undefined);
  if (chat.isUnsettledFork) await settleFork(scene, event.name === "PreToolUse");
  const settled = chat.isUnsettledFork ? await findChat(guard.store, scene.conversation.id) : chat;
  const answer = await handler({ ...scene, chat: settled ?? chat });
  const output = guard.mode === "shadow" ? undefined : host.format(event, answer);
  return output ? `${JSON.stringify(output)}\n` : "";
}
