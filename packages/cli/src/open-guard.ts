import { join } from "node:path";
import { createGuard, type DecisionListener, type Guard, type GuardOptions } from "@chaincaps/core";
import { UsageError } from "./command.ts";
import { absolutePath, ensureHome, homePath } from "./home.ts";
import { openPolicy } from "./open-policy.ts";
import { openStore } from "./open-store.ts";
import { warn } from "./output.ts";

interface StateValues {
  readonly policy?: string | undefined;
  readonly store?: string | undefined;
}

interface AuditValues {
  readonly audit?: string | undefined;
  readonly "no-audit"?: boolean;
}

export function defaultAuditPath(): string {
  return join(homePath(), "audit.jsonl");
}

/** Opens the audit log that the options ask for, if any. */
export async function openAudit(values: AuditValues) {
  if (values["no-audit"]) {
    if (values.audit) throw new UsageError("--audit and --no-audit exclude each other.");
    return undefined;
  }
  if (!values.audit) ensureHome();
  const path = values.audit ? absolutePath(values.audit) : defaultAuditPath();
  return { path, log: (await import("@chaincaps/audit")).auditLog(path) };
}

/** The model learns only that its call could not be recorded. The person needs to know why. */
function loudly(log: DecisionListener): DecisionListener {
  return (decision) => {
    try {
      return log(decision);
    } catch (error) {
      warn((error as Error).message);
      throw error;
    }
  };
}

/** For a guard of real calls: on the shared store, logged, and with its own files out of reach. */
export async function openGuardOptions(
  values: StateValues & AuditValues & { readonly policy: string },
  options: Omit<GuardOptions, "policy" | "store"> = {},
  policy = openPolicy(values.policy),
) {
  const audit = await openAudit(values);
  const opened = await openStore(values.store);
  const guard = {
    ...options,
    policy,
    store: opened.store,
    onDecision: [audit ? loudly(audit.log) : [], options.onDecision ?? []].flat(),
    protect: [homePath(), opened.files, audit?.path ?? [], options.protect ?? []].flat(),
  };
  const close = async () => {
    audit?.log.close();
    await opened.close();
  };
  return { guard, close };
}

export async function openGuard(
  ...given: Parameters<typeof openGuardOptions>
): Promise<{ guard: Guard; close: () => Promise<void> }> {
  const { guard, close } = await openGuardOptions(...given);
  return { guard: createGuard(guard), close };
}

/** Runs `work` on the shared state, for commands that judge no real call and need no policy. */
export async function withState<T>(
  values: StateValues,
  work: (guard: Guard) => Promise<T>,
): Promise<T> {
  const policy = values.policy ? openPolicy(values.policy) : ({ version: 1 } as const);
  const opened = await openStore(values.store, { existing: true });
  try {
    return await work(createGuard({ policy, store: opened.store }));
  } finally {
    await opened.close();
  }
}
