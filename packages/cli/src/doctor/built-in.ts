import type { HookState } from "../policy-tools/hook-state.ts";
import type { Host } from "../policy-tools/hosts.ts";
import type { AnyFinding } from "../policy-tools/finding-lines.ts";

/** What stands between a host's own tools and the guard. `host` is absent if we do not know it. */
export function builtInFindings(
  title: string,
  host: Host | undefined,
  hooks: HookState,
): AnyFinding[] {
  const setUp = `Run \`chaincaps setup --host ${host?.hooks}\` in the project.`;
  if (hooks.isSetUp) {
    return hooks.notes.map(({ is, text, shadow }) => {
      if (shadow) return { code: "shadow-mode", severity: "warning", message: text, fix: setUp };
      // A note says what is wrong in its first sentence, and what to do in the rest.
      const [message = text, ...rest] = text.split(/(?<=\.) (?=[A-Z])/);
      const severity = is === "problem" ? "error" : "warning";
      return { code: "hooks", severity, message, fix: rest.join(" ") || setUp };
    });
  }
  const message = `The built-in tools of ${title}, such as a shell, file access or web fetch, pass no guard.`;
  const fix = host?.hooks ? setUp : "Turn them off in the host, or sandbox them.";
  return [{ code: "built-in-tools", severity: "warning", message, fix }];
}
