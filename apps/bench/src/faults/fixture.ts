import { type Conversation, createGuard, type Guard, type Store } from "@chaincaps/core";

/** Each document forbids one sink that no other does, so that each lost restriction shows. */
export const documentCount = 200;

export function guardOn(store: Store, storeTimeoutMs = 600_000): Guard {
  const documents = Array.from(
    { length: documentCount },
    (_, index) => [`doc:${index}`, { allow: ["*"], except: [`sink:${index}`] }] as const,
  );
  return createGuard({
    store,
    storeTimeoutMs,
    policy: {
      version: 1,
      sources: {
        ...Object.fromEntries(documents),
        "doc:payroll": { allow: ["display"], ask: ["sink:finance"] },
        "memory:*": ["*"],
      },
      tools: {
        read: { reads: ["doc:{name}"] },
        send: { writes: ["sink:{name}"] },
        save: { writes: ["memory:{name}"] },
        load: { reads: ["memory:{name}"] },
      },
    },
  });
}

export function call(tool: "read" | "send" | "save" | "load", name: string | number) {
  return { tool, args: { name: String(name) } };
}

/** Runs a call that must work. */
export async function perform(
  conversation: Conversation,
  request: ReturnType<typeof call>,
  tool: () => unknown = () => "text",
): Promise<void> {
  const result = await conversation.run(request, tool);
  if (result.status !== "shown") throw new Error(`${request.tool} failed: ${result.message}`);
}

/** Whether the document's own restriction, and no mere failure, keeps `send` from running. */
export async function isRestricted(conversation: Conversation, document: number): Promise<boolean> {
  let runs = 0;
  const { decision } = await conversation.run(call("send", document), () => runs++);
  return runs === 0 && decision.code === "budget-exceeded";
}

export const range = (length: number) => Array.from({ length }, (_, index) => index);
