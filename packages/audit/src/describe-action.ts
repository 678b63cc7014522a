import type { Action } from "@chaincaps/core";

function describeDeed(action: Action): string {
  switch (action.action) {
    case "reset":
      return `Reset the conversation "${action.conversation}"`;
    case "forget":
      return `Clear the label on ${action.resource}${action.recursive ? " and all beneath it" : ""}`;
    case "accept":
      return `Accept the new definition of ${[action.server, action.tool].filter(Boolean).join("/")}`;
    case "policy": {
      const from = action.files[0] ? ` from ${action.files[0]}` : "";
      const after = action.previous ? `, after ${action.previous.slice(0, 12)}` : "";
      return `Use the policy ${action.policy.slice(0, 12)}${from}${after}`;
    }
    case "retention": {
      // A conversation comes after those of its sub-agents.
      const { conversations } = action;
      const more = conversations.length > 1 ? `, and ${conversations.length - 1} beneath it` : "";
      return `Remove the idle conversation "${conversations.at(-1) ?? ""}"${more}`;
    }
    case "rotate-key":
      return "Encrypt the store with a new key";
    case "new-store":
      return "Start the store afresh";
  }
}

/**
 * What an action was to do, in a few words, and what came of it if that was something else.
 *
 * @example
 * console.log(describeAction(action)); // Reset the conversation "default"
 */
export function describeAction(action: Action): string {
  if (!action.outcome) return describeDeed(action);
  const outcome =
    action.outcome === "failed" ? "Failed, and may be done in part" : "Changed nothing";
  return `${outcome}: ${describeDeed(action)}`;
}
