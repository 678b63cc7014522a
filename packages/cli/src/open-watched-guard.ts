import { createGuard, type Guard, type Policy } from "@chaincaps/core";
import { localFiles } from "@chaincaps/core/engine";
import type { RunningProxy } from "@chaincaps/mcp/proxy";
import { openGuardOptions } from "./open-guard.ts";
import { warn } from "./output.ts";
import { WatchedPolicy } from "./watch-policy.ts";

export interface WatchedGuard {
  readonly guard: Guard;
  /** Gives the proxy a guard for each saved policy, with the same store and audit log. */
  watch(proxy: RunningProxy): void;
  close(): Promise<void>;
}

/** `toolHome` is the server's home directory, if that is not the user's. */
export async function openWatchedGuard(
  values: Parameters<typeof openGuardOptions>[0],
  options: Parameters<typeof openGuardOptions>[1],
  toolHome: string | undefined,
): Promise<WatchedGuard> {
  const watched = new WatchedPolicy(values.policy);
  const local = localFiles();
  const files = local && toolHome ? { ...local, toolHome } : undefined;
  const opened = await openGuardOptions(values, { ...options, files }, watched.policy);
  const stop = new AbortController();
  let watching: Promise<void> | undefined;
  return {
    guard: createGuard(opened.guard),
    watch(proxy) {
      const apply = (policy: Policy, awaited: readonly string[]) => {
        const readOnly = [...(opened.guard.readOnly ?? []), ...awaited];
        return proxy.replaceGuard(createGuard({ ...opened.guard, policy, readOnly }));
      };
      watching = watched.watch({ apply, warn, signal: stop.signal });
    },
    async close() {
      stop.abort();
      await watching;
      await opened.close();
    },
  };
}
