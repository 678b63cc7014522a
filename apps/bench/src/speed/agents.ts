import { createGuard, type Guard, type PolicyInput } from "@chaincaps/core";
import { aiSdkDriver } from "@chaincaps/drivers/ai-sdk";
import { langchainDriver } from "@chaincaps/drivers/langchain";
import { mastraDriver } from "@chaincaps/drivers/mastra";
import {
  type AgentSpec,
  call,
  type Driver,
  scriptedModel,
  steps,
  stringArgs,
} from "@chaincaps/testkit";
import { cpuTime, interleave, ratioOf, type Row, rowOf } from "./measure.ts";

const HISTORY = 200;
const PROSE = "The quarter went to plan, and the figures in the report bear that out. ".repeat(3);

const policy: PolicyInput = {
  version: 1,
  sources: { "doc:**": ["display", "email:*@corp.example"] },
  tools: { share: { reads: "doc:{name}", writes: "email:{to}" } },
};

let calls = 0;

/** Each run is two steps: a call that reads and writes, and a reply. */
function agent(): AgentSpec {
  const share = () =>
    call("share", { name: `plans/${calls % 10}`, to: `user${calls++}@corp.example` });
  return {
    model: scriptedModel(steps(share, () => `${PROSE}That is all of ${calls}.`)),
    tools: [
      {
        name: "share",
        description: "Share a document.",
        inputSchema: stringArgs("name", "to"),
        run: () => PROSE,
      },
    ],
  };
}

/** Has the conversation for real, then times further runs that each start from its history. */
async function runsOn(driver: Driver, guard: Guard | undefined, runs: number) {
  const options = { guard, conversation: "bench" };
  const first = await driver.open(agent(), options);
  while ((await first.history()).length < HISTORY) await first.send("Share the next plan.");
  const history = await first.history();
  await first.close();
  return async () => {
    let time = 0;
    for (let run = 0; run < runs; run++) {
      const session = await driver.open(agent(), { ...options, history });
      const start = cpuTime();
      const { events } = await session.send("Share the next plan.");
      time += cpuTime() - start;
      await session.close();
      if (!events.some((event) => event.type === "result" && event.text === PROSE))
        throw new Error("The tool did not run.");
    }
    return time;
  };
}

export async function agentRows(rounds: number): Promise<Row[]> {
  const rows: Row[] = [];
  // A step of the AI SDK is far quicker than the others', so it takes more runs to warm up and to time.
  const runsInBatch = [
    [langchainDriver, 3],
    [aiSdkDriver, 50],
    [mastraDriver, 2],
  ] as const;
  for (const [driver, runs] of runsInBatch) {
    const guard = createGuard({ policy });
    const [guarded, bare] = await interleave(
      [await runsOn(driver, guard, runs), await runsOn(driver, undefined, runs)],
      rounds,
      20,
    );
    const head = {
      work: `An agent step at ${HISTORY} messages, ${driver.name}`,
      reference: "the same unguarded",
    };
    rows.push(rowOf(head, ratioOf(guarded, bare), runs * 2));
  }
  return rows;
}
