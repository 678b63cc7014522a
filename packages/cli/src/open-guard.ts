import {
  ChainCapsError,
  createGuard,
  type DecisionListener,
  type Guard,
  type GuardOptions,
} from "@chaincaps/core";
import { homePath } from "./home.ts";
import { auditKeyPath, type AuditValues, openAudit, userName } from "./open-audit.ts";
import { openPolicy } from "./open-policy.ts";
import { openStore } from "./open-store.ts";
import { warn } from "./output.ts";
import { type KeyValues, readStoreKeys, storeKeyPath } from "./store-key.ts";

interface StateValues extends KeyValues {
  readonly policy?: string | undefined;
  readonly store?: string | undefined;
  readonly "store-id"?: string | undefined;
}

/** The model learns only that its call could not be recorded. The person needs to know why. */
function loudly(log: DecisionListener): DecisionListener {
  const listener: DecisionListener = (decision) => {
    try {
      return log(decision);
    } catch (error) {
      warn((error as Error).message);
      throw error;
    }
  };
  return Object.assign(listener, { onAction: log.onAction, onPolicy: log.onPolicy });
}

/** For a guard of real calls: on the shared store, logged, and with its own files out of reach. */
export async function openGuardOptions(
  values: StateValues & AuditValues & { readonly policy: string },
  options: Omit<GuardOptions, "policy" | "store"> = {},
  policy = openPolicy(values.policy),
) {
  const encryptionKeys = readStoreKeys(values);
  const audit = await openAudit(values);
  const opened = await openStore(values.store, { pin: values["store-id"] });
  const guard = {
    by: userName(),
    ...options,
    policy,
    store: opened.store,
    encryptionKeys,
    onDecision: [audit ? loudly(audit.log) : [], options.onDecision ?? []].flat(),
    protect: [
      homePath(),
      opened.files,
      audit?.path ?? [],
      auditKeyPath(values) ?? [],
      storeKeyPath(values) ?? [],
      options.protect ?? [],
    ].flat(),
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

/** Opens the log for each action, so that a command which only reads makes none. */
function recordingIn(values: AuditValues): Pick<GuardOptions, "by" | "onAction"> {
  return {
    by: userName(),
    async onAction(action) {
      const audit = await openAudit(values).catch((cause: unknown) => {
        throw new ChainCapsError("invalid-input", (cause as Error).message, { cause });
      });
      try {
        audit?.log.onAction(action);
      } finally {
        audit?.log.close();
      }
    },
  };
}

/** Runs `work` on the shared state, for commands that judge no real call and need no policy. */
export async function withState<T>(
  values: StateValues & AuditValues,
  work: (guard: Guard) => Promise<T>,
): Promise<T> {
  const policy = values.policy ? openPolicy(values.policy) : ({ version: 1 } as const);
  const options = { ...recordingIn(values), policy, encryptionKeys: readStoreKeys(values) };
  const opened = await openStore(values.store, { existing: true });
  try {
    return await work(createGuard({ ...options, store: opened.store }));
  } finally {
    await opened.close();
  }
}
