// The first phase of a call. It is labelled at once, as the hosts do not report every result.
import { relative } from "node:path";
import type { AdmitOptions, Admitted, Call, Guard } from "@chaincaps/core";
import { compiledOf } from "@chaincaps/core/engine";
import { HostCalls, refuseHandles } from "@chaincaps/core/kit";
import { saveChat } from "./chats.ts";
import type { Answer, ToolUse } from "./event.ts";
import { isSetting } from "./hosts/paths.ts";
import { settleCalls } from "./results.ts";
import type { Scene } from "./scene.ts";
import { refusalByRuns } from "./shell/watchers.ts";

const SEALED = "Its result would be sealed, and a host's hook cannot hand out a sealed value.";

/** What the policy has to learn from a call's result. */
function usesOfResult({ policy }: Guard, { tool, server, alias }: Call) {
  const { tools, bounds } = compiledOf(policy);
  const manifest = tools.find(tool, server, alias)?.manifest;
  const {
    reads = [],
    readers = [],
    vouches = [],
    dispatch,
    declassifies,
    isolate,
  } = manifest ?? {};
  const namesOrigins =
    dispatch !== undefined || readers.length > 0 || reads.some((one) => one.usesResult);
  const hasLinks = bounds.has("linked") && reads.some(({ kind }) => kind === "url");
  return {
    namesOrigins,
    needsResult: namesOrigins || hasLinks || vouches.length > 0,
    isEnclosed: declassifies !== undefined || isolate === true,
  };
}

/** Admits a call. Where the host's own prompt decides, it is admitted as if its user had said yes. */
export async function admit(
  { host, event, guard, conversation, approvalHint }: Scene,
  call: Call,
  refuse?: AdmitOptions["refuse"],
): Promise<{ admitted?: Admitted; answer: Answer }> {
  let ask: string | undefined;
  const approve = ({ summary }: { summary: string }) => {
    ask = `ChainCaps: ${summary}`;
    return { allow: true, approver: `(left to the prompt of ${host.name})` };
  };
  const asking = host.asksSafely(event)
    ? guard.conversation(conversation.id, { approve })
    : conversation;
  const admission = await asking.admit(call, { pause: true, refuse });
  if (admission.status === "admitted") return { admitted: admission, answer: { ask } };
  const hint = admission.status === "paused" ? `\n${approvalHint(admission.request.id)}` : "";
  return { answer: { deny: admission.message + hint } };
}

/** The core protects those of the project's root, where the agent may also keep notes. */
function refuseSettings(project: string, destinations: readonly string[]): AdmitOptions["refuse"] {
  const names = destinations
    .filter((name) => name.startsWith("file:"))
    .map((name) => relative(project, name.slice(5)));
  const isOne = (name: string) => !/^\.(\.|claude)\//.test(name) && isSetting(`/${name}`);
  const message = "No tool may change the settings of a host or of git, in any folder.";
  return names.some(isOne) ? { code: "protected-path", message } : undefined;
}

export async function beforeCall(
  scene: Scene,
  use: ToolUse,
  call: Call,
  unsupported?: string,
): Promise<Answer> {
  const { guard, conversation, chat } = scene;
  const { destinations, manifest } = await conversation.check(call);
  if (destinations.length > 0) await settleCalls(scene);
  const uses = manifest && usesOfResult(guard, call);
  const message = unsupported ?? (uses?.isEnclosed ? SEALED : undefined);
  const refuse = message
    ? ({ code: "unsupported", message } as const)
    : (refuseHandles(call, "a host's tool") ??
      refuseSettings(chat.project, destinations) ??
      (await refusalByRuns(scene, destinations)));
  const { admitted, answer } = await admit(scene, call, refuse);
  if (!admitted) return answer;
  if (admitted.sealed) {
    await admitted.release();
    return (await admit(scene, call, { code: "unsupported", message: SEALED })).answer;
  }

  const { namesOrigins = false, needsResult = false } = uses ?? {};
  if (needsResult || /mcp/i.test(use.tool)) {
    const { id, approval } = admitted.decision;
    const open = {
      conversation: conversation.id,
      call,
      admittedAs: { id, approval },
      since: Date.now(),
    };
    await new HostCalls(guard.store).set(use.id, {
      ...open,
      isUnlabelled: namesOrigins,
      needsResult,
    });
  }
  if (/^(Cron|Schedule)/.test(use.tool) && use.input.prompt !== undefined)
    await saveChat(guard.store, conversation.id, { ...chat, hasScheduled: true });
  if (namesOrigins) {
    await admitted.release();
    return answer;
  }
  const labelled = await admitted.label({ error: "not known yet" });
  return labelled.status === "shown" ? answer : { deny: labelled.message };
}
