import { setTimeout } from "node:timers/promises";
import type { Guard } from "@chaincaps/core";
import { type Address, connect } from "./connect.ts";
import { call, documentCount, guardOn, isRestricted, perform, range } from "./fixture.ts";
import { race, startWorker } from "./start-worker.ts";

const processes = 4;

/** A new guard on a new connection, so that nothing can come from a cache. */
async function withGuard<T>(
  address: Address,
  work: (guard: Guard) => Promise<T>,
  timeoutMs?: number,
): Promise<T> {
  const { store, close } = await connect(address);
  try {
    return await work(guardOn(store, timeoutMs));
  } finally {
    await close();
  }
}

async function tally(checks: Promise<boolean>[]) {
  const held = await Promise.all(checks);
  return { restrictions: held.length, lost: held.filter((holds) => !holds).length };
}

/** Four processes each read their share of the documents into one conversation, all at once. */
export async function sharedConversation(address: Address, documents: number) {
  const all = range(documents);
  await race(
    range(processes).map((share) => ({
      address,
      task: "read",
      conversation: "shared",
      documents: all.filter((document) => document % processes === share),
    })),
  );
  return withGuard(address, (guard) =>
    tally(all.map((document) => isRestricted(guard.conversation("shared"), document))),
  );
}

/** Many conversations read at once. Each must keep its own restriction, and get no other's. */
export async function manyConversations(address: Address, conversations: number) {
  const each = <T>(work: (id: string, document: number) => Promise<T>) =>
    range(conversations).map((index) => work(`many-${index}`, index % documentCount));
  await withGuard(address, (guard) =>
    Promise.all(each((id, document) => perform(guard.conversation(id), call("read", document)))),
  );
  return withGuard(address, async (guard) => {
    const own = await tally(each((id, document) => isRestricted(guard.conversation(id), document)));
    const others = await Promise.all(
      each((id, document) => guard.conversation(id).check(call("send", document + 1))),
    );
    return { ...own, strayed: others.filter(({ verdict }) => verdict !== "allow").length };
  });
}

/** Each chat's model has emitted a read and a send together, so the send cannot hold what is read. */
export function parallelCalls(address: Address, chats: number) {
  const work = async (guard: Guard) => {
    const all = range(chats).map((index) => guard.conversation(`parallel-${index}`));
    const send = { ...call("send", 0), id: "send" };
    await Promise.all(all.map(async (chat) => (await chat.beginTurn([])).issue(send)));
    await Promise.all(all.map((chat) => perform(chat, call("read", 0))));
    const sent = await Promise.all(all.map((chat) => chat.run(send, () => "sent")));
    const { lost } = await tally(all.map((chat) => isRestricted(chat, 0)));
    return { chats, denied: sent.filter(({ status }) => status !== "shown").length, lost };
  };
  // With the time limit that a guard has by default.
  return withGuard(address, work, 5000);
}

/** One call is approved once; then callers in four processes all make it at once. */
export async function racedApproval(address: Address, callers: number) {
  await withGuard(address, async (guard) => {
    const conversation = guard.conversation("raced");
    await perform(conversation, call("read", "payroll"));
    const admission = await conversation.admit(call("send", "finance"), { pause: true });
    if (admission.status !== "paused") throw new Error(`The call was ${admission.status}.`);
    await guard.approvals.answer(admission.request.id, { allow: true });
  });
  const job = {
    address,
    task: "send",
    conversation: "raced",
    callers: callers / processes,
  } as const;
  return { callers, runs: (await race(range(processes).map(() => job))).length };
}

/**
 * Workers read a document and save a note, over and over, two at a time, and are killed at a random
 * moment. Whatever they had been shown, or had begun to save, must have its label in the store.
 */
export async function randomKills(address: Address, kills: number) {
  const reports: string[][] = [];
  let started = 0;
  async function killInTurn() {
    while (started < kills) {
      const worker = await startWorker({ address, task: "loop", prefix: `killed-${started++}` });
      worker.go();
      // Some steps in, so that a slow start does not make every kill land in the first one.
      for (let lines = Math.random() * 12; lines >= 0; lines--) await worker.nextLine();
      await setTimeout(Math.random() * 10);
      worker.kill();
      reports.push(...(await worker.finished).map((line) => line.split(" ")));
    }
  }
  await Promise.all([killInTurn(), killInTurn()]);

  const result = await withGuard(address, (guard) =>
    tally(
      reports.map(async ([event, id = "", document]) => {
        const conversation = guard.conversation(event === "shown" ? id : `reader-of-${id}`);
        if (event === "saved") await perform(conversation, call("load", id));
        return isRestricted(conversation, Number(document));
      }),
    ),
  );
  return { kills, ...result };
}
