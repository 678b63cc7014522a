import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import { readCall, sizedGuard } from "./decisions.ts";
import type { Row } from "./measure.ts";

setFlagsFromString("--expose-gc");
const collect = runInNewContext("gc") as () => void;

function heapKb(): number {
  collect();
  collect();
  return process.memoryUsage().heapUsed / 1024;
}

const nothing = () => "ok";

async function idleConversations(count: number): Promise<Row> {
  const guard = sizedGuard(20);
  const fill = async (from: number, to: number) => {
    for (let at = from; at < to; at++) {
      const conversation = guard.conversation(`user-${at}/chat`);
      for (let source = 0; source < 10; source++)
        await conversation.run(readCall(source, at), nothing);
    }
  };
  // The guard keeps a fixed number of recent conversations decoded; those are not idle.
  await fill(0, 1000);
  const before = heapKb();
  await fill(1000, 1000 + count);
  const figure = (heapKb() - before) / count;
  const detail = `${(await guard.conversations()).length} conversations in the in-memory store`;
  return {
    work: "Heap of an idle conversation with ten sources",
    reference: "",
    figure,
    unit: "KB",
    detail,
  };
}

async function longConversation(calls: number): Promise<Row> {
  const conversation = sizedGuard(20).conversation("bench");
  const run = async (count: number) => {
    for (let n = 0; n < count; n++) await conversation.run(readCall(n % 10, 0), nothing);
  };
  await run(50_000);
  const before = heapKb();
  await run(calls);
  const figure = heapKb() - before;
  const detail = `${(await conversation.status()).sources.length} sources, calls without ids`;
  return {
    work: `Heap growth over ${calls.toLocaleString("en")} calls`,
    reference: "",
    figure,
    unit: "KB",
    detail,
  };
}

export async function memoryRows(quick: boolean): Promise<Row[]> {
  return [
    await idleConversations(quick ? 2000 : 10_000),
    await longConversation(quick ? 100_000 : 1_000_000),
  ];
}
