import { setTimeout } from "node:timers/promises";
import type { Backend, Outage } from "./backends.ts";
import { connect } from "./connect.ts";
import { call, guardOn, isRestricted, perform } from "./fixture.ts";

export const expectedCodes: Record<Outage, string> = {
  down: "store-unavailable",
  slow: "store-timeout",
  full: "store-full",
  corrupt: "store-corrupt",
};

async function eventually(holds: () => Promise<boolean>): Promise<boolean> {
  const deadline = performance.now() + 20_000;
  while (!(await holds())) {
    if (performance.now() > deadline) return false;
    await setTimeout(10);
  }
  return true;
}

/** Breaks the store under a running guard, makes calls, mends it, and makes them again. */
export async function survive(backend: Backend, outage: Outage) {
  const { store, close } = await connect(backend.fragileAddress, 200);
  try {
    await perform(guardOn(store).conversation(outage), call("read", 1));
    const conversation = guardOn(store, outage === "slow" ? 500 : undefined).conversation(outage);
    let runs = 0;
    const save = () => conversation.run(call("save", crypto.randomUUID()), () => runs++);

    await backend.outages[outage].begin();
    // A client takes a moment to learn that its server, or its file, has gone.
    const fails = () => store.read(outage).then(() => false, Boolean);
    if (outage === "down") await eventually(fails);
    const { code } = (await save()).decision;
    const ran = runs > 0;
    const shown = (await conversation.run(call("read", 2), () => "text")).status === "shown";
    await backend.outages[outage].end();

    const resumed = await eventually(async () => (await save()).status === "shown");
    const kept = await isRestricted(guardOn(store).conversation(outage), 1);
    return { code, ran, shown, resumed, kept };
  } finally {
    await close();
  }
}

/** The round trips of a call that brings a new restriction and touches no storage. */
export async function roundTrips({ relay, fragileAddress }: Backend): Promise<number | undefined> {
  if (!relay) return undefined;
  const { store, close } = await connect(fragileAddress);
  try {
    const conversation = guardOn(store).conversation("round-trips");
    // While it reads the conversation from its start, a process also asks whether that was removed.
    for (const first of [1, 2]) await perform(conversation, call("read", first));
    return await relay.countRoundTrips(() => perform(conversation, call("read", 3)));
  } finally {
    await close();
  }
}
