import { parseArgs } from "node:util";
import { type Backend, backends, type Outage } from "./backends.ts";
import { documentCount } from "./fixture.ts";
import { expectedCodes, roundTrips, survive } from "./outages.ts";
import {
  manyConversations,
  parallelCalls,
  racedApproval,
  randomKills,
  sharedConversation,
} from "./scenarios.ts";

interface Finding {
  readonly check: string;
  readonly figures: object;
  readonly passed: boolean;
}

async function* measure(backend: Backend, quick: boolean): AsyncGenerator<Finding> {
  const { address } = backend;
  const shared = await sharedConversation(address, documentCount);
  yield { check: "four processes, one conversation", figures: shared, passed: !shared.lost };
  const many = await manyConversations(address, quick ? 500 : 10_000);
  yield { check: "concurrent conversations", figures: many, passed: !many.lost && !many.strayed };
  const parallel = await parallelCalls(address, quick ? 600 : 10_000);
  const isRight = !parallel.denied && !parallel.lost;
  yield { check: "parallel calls in many chats", figures: parallel, passed: isRight };
  const raced = await racedApproval(address, 100);
  yield { check: "one approval, raced", figures: raced, passed: raced.runs === 1 };
  const killed = await randomKills(address, quick ? 6 : 200);
  yield { check: "kill -9 at random", figures: killed, passed: !killed.lost };

  for (const [outage, code] of Object.entries(expectedCodes)) {
    const figures = await survive(backend, outage as Outage);
    const { ran, shown, resumed, kept } = figures;
    const passed = figures.code === code && !ran && !shown && resumed && kept;
    yield { check: `store is ${outage}`, figures, passed };
  }
  const trips = await roundTrips(backend);
  if (trips) yield { check: "round trips a call", figures: { trips }, passed: trips <= 2 };
}

/**
 * `npm run bench -- faults [--store sqlite|redis|postgres]… [--quick] [--json]`.
 * Sets the exit code to 1 if a check fails.
 */
export async function runFaults(args: string[]): Promise<void> {
  const { values } = parseArgs({
    args,
    options: {
      store: { type: "string", multiple: true, default: Object.keys(backends) },
      quick: { type: "boolean", default: false },
      json: { type: "boolean", default: false },
    },
  });
  if (values.store.some((name) => !Object.hasOwn(backends, name))) {
    throw new Error(`--store is one of ${Object.keys(backends).join(", ")}.`);
  }

  for (const [store, { start, isAvailable }] of Object.entries(backends)) {
    if (!values.store.includes(store) || !isAvailable()) continue;
    const backend = await start();
    try {
      for await (const finding of measure(backend, values.quick)) {
        const { check, figures, passed } = finding;
        const text = Object.entries(figures).map(([name, value]) => `${name} ${String(value)}`);
        const line = `${passed ? "ok  " : "FAIL"} ${store.padEnd(9)}${check.padEnd(34)}${text.join(", ")}`;
        console.log(values.json ? JSON.stringify({ store, ...finding }) : line);
        if (!passed) process.exitCode = 1;
      }
    } finally {
      await backend.stop();
    }
  }
}
