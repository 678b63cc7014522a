import type { HostName } from "../../hosts/host.ts";
import { quoted } from "../../shell/quoted.ts";
import type { Site } from "../site.ts";
import { valueAt } from "../../event.ts";
import type { JsonDocument } from "./json-document.ts";

/** The first command in a large project waits while all its files are listed. */
const TIMEOUT_SECONDS = 60;

/** Whichever installation it names, so that one that has moved is found too. */
export function isOurs(handler: unknown): boolean {
  const command = valueAt(handler, ["command"]);
  return (
    typeof command === "string" && /\shook --host (claude-code|codex) --policy\s/.test(command)
  );
}

export function handlerFor(host: HostName, site: Site): object {
  const { launcher, policyFile, state, shadow, auditKey, storeKey } = site;
  const words = [...launcher, "hook", "--host", host, "--policy", policyFile, "--home", state];
  if (auditKey) words.push("--audit-key", auditKey);
  if (storeKey) words.push("--store-key", storeKey);
  return {
    type: "command",
    command: [...words, ...(shadow ? ["--shadow"] : [])].map(quoted).join(" "),
    timeout: TIMEOUT_SECONDS,
    ...(!shadow && { onFailure: "block" }),
  };
}

/** Leaves an event with this handler of ours, or with none. */
function setHandler(document: JsonDocument, event: string, handler: object | undefined): void {
  const groups = document.listAt(["hooks", event]);
  const ours = groups.flatMap((group, at) => {
    const handlers = document.listAt(["hooks", event, at, "hooks"]);
    const seesAll = valueAt(group, ["matcher"]) === undefined;
    return handlers.flatMap((one, index) => {
      const path = ["hooks", event, at, "hooks", index];
      return isOurs(one)
        ? [{ path, whole: handlers.length === 1 ? path.slice(0, 3) : path, seesAll }]
        : [];
    });
  });
  // Codex trusts a hook by its position, so ours stays where it is.
  const kept = handler && ours.find(({ seesAll }) => seesAll);
  if (kept) document.set(kept.path, handler);
  const extra = ours.findLast((one) => one !== kept);
  if (extra) {
    document.remove(extra.whole);
    setHandler(document, event, handler);
  } else if (handler && !kept) document.append(["hooks", event], { hooks: [handler] });
}

export function setHooks(
  document: JsonDocument,
  events: readonly string[],
  handler?: object,
): void {
  for (const event of new Set([...events, ...Object.keys(document.objectAt(["hooks"]))]))
    setHandler(document, event, events.includes(event) ? handler : undefined);
}
