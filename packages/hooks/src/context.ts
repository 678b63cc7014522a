// What reaches the model with no tool call: an earlier chat, instruction files and the prompt.
import { readFileSync, statSync } from "node:fs";
import { dirname } from "node:path";
import { resourceCall } from "@chaincaps/core/kit";
import { settleCalls } from "./results.ts";
import { chatId, findChat, noteLatest, parentsOf, saveChat } from "./chats.ts";
import { type Answer, textAt } from "./event.ts";
import { fromFolder, isWithin, withHome } from "./hosts/paths.ts";
import type { Scene } from "./scene.ts";

/** A history that we have no record of gets what the policy gives to unlabelled text. */
export async function takeUnseenHistory({ conversation }: Scene): Promise<void> {
  await conversation.beginTurn([{ role: "assistant", text: "(history from before the hook)" }]);
}

/** Gives a fork its parents' budgets. With `isLastChance`, a fork whose parent is unknown gets none. */
export async function settleFork(scene: Scene, isLastChance: boolean): Promise<void> {
  const { host, event, guard, conversation, chat } = scene;
  const parents = parentsOf(event).map((session) => chatId(host.name, session));
  if (parents.length === 0 && !isLastChance) return;
  const chats = await Promise.all(parents.map((id) => findChat(guard.store, id)));
  for (const parent of parents.map((id) => guard.conversation(id))) {
    await settleCalls({ guard, conversation: parent });
    await parent.fork(conversation.id);
  }
  if (chats.length === 0 || chats.some((one) => !one || one.isUnsettledFork))
    await takeUnseenHistory(scene);
  const hasScheduled = chats.some((one) => one?.hasScheduled);
  await saveChat(guard.store, conversation.id, { project: chat.project, hasScheduled });
}

function typeAt(path: string) {
  try {
    return statSync(withHome(path), { throwIfNoEntry: false });
  } catch {
    // Text that is no path at all, such as one that is too long.
    return undefined;
  }
}

/** Labels files, and says why if the model may not see one of them. */
async function labelFiles({ conversation }: Scene, paths: readonly string[]) {
  const origins = paths.map((path) => `file:${path}`);
  // Unlike context, a document is also dropped if it would be sealed.
  const shown = await conversation.labelDocuments(origins, (origin) => origin);
  const barred = origins.filter((origin) => !shown.includes(origin));
  return barred.length > 0 ? `${barred.join(", ")} may not be shown to the model` : undefined;
}

/** The instruction files, and all that they import. */
function instructionsOf({ host }: Scene, files: readonly string[]): string[] {
  const found = new Set(files.filter((path) => typeAt(path)?.isFile()));
  for (const file of found) {
    // An import inside code is none.
    const text = readFileSync(withHome(file), "utf8").replace(/^```[^]*?^```|`[^`\n]*`/gm, "");
    const imports = host.mentionsIn(text).map((name) => fromFolder(dirname(file), name));
    for (const path of imports) if (typeAt(path)?.isFile() && found.size < 200) found.add(path);
  }
  return [...found];
}

/** A read in a folder can make the host load that folder's instructions. */
export async function beforeEntering(scene: Scene, folder: string): Promise<string | undefined> {
  const { host, chat } = scene;
  if (!isWithin(folder, chat.project)) return undefined;
  const loaded = host.instructionFiles(chat.project);
  const files = host.instructionFiles(folder).filter((path) => !loaded.includes(path));
  const problem = await labelFiles(scene, instructionsOf(scene, files));
  return (
    problem &&
    `ChainCaps denied this call: the host would add this folder's instructions, and ${problem}.`
  );
}

/** The host has loaded this file already, so all that is left is to keep its contents in. */
export async function onInstructions(scene: Scene): Promise<Answer> {
  const path = textAt(scene.event.fields, "file_path");
  if (path === undefined || (await labelFiles(scene, [path])))
    await scene.conversation.labelContext({});
  return {};
}

async function labelMentions(scene: Scene, prompt: string): Promise<string | undefined> {
  const { host, event, conversation } = scene;
  const names = host.mentionsIn(prompt);
  const paths = names.map((name) => fromFolder(event.cwd, name)).filter(typeAt);
  for (const name of names) {
    const [, server, uri] = /^([\w-]+):(\w+:.+)/.exec(name) ?? [];
    if (uri === undefined) continue;
    const outcome = await conversation.run(resourceCall(uri, server), () => "");
    if (outcome.status !== "shown") return "a resource may not be shown to the model";
  }
  return labelFiles(scene, [...instructionsOf(scene, host.instructionFiles(event.cwd)), ...paths]);
}

export async function onPrompt(scene: Scene): Promise<Answer> {
  const { event, guard, conversation, chat } = scene;
  const prompt = textAt(event.fields, "prompt") ?? "";
  // A background command's output arrives as a prompt, and so does what the model has scheduled.
  const isNotice = /<\/?[a-z]+[-_](notification|message|reminder)\b/.test(prompt);
  const problem = await labelMentions(scene, prompt);
  if (problem) return { deny: `ChainCaps blocked this prompt: ${problem}.` };
  if (isNotice || event.fields.agent_id !== undefined) return {};
  if (!chat.hasScheduled) await conversation.addUserMessage(prompt);
  await noteLatest(guard.store, conversation.id, chat);
  return {};
}
