// The other process of other-process.ts.
import { once } from "node:events";
import { createGuard, type Store } from "@chaincaps/core";
import type { Driver } from "../driver.ts";
import { scriptedModel } from "../model/scripted-model.ts";
import { steps } from "../model/steps.ts";
import { Office, officePolicy } from "./office.ts";
import type { FromChild, Job } from "./other-process.ts";

const [job] = (await once(process, "message")) as [Job];
const send = (message: FromChild) => process.send?.(message);

const waiting: ((value: unknown) => void)[] = [];
process.on("message", ({ id, value }: { id: number; value: unknown }) => waiting[id]?.(value));
const store = new Proxy({} as Store, {
  get(_, method: keyof Store) {
    if (method === "local") return false;
    return (...args: unknown[]) =>
      new Promise((resolve) => send({ id: waiting.push(resolve) - 1, method, args }));
  },
});

const exported = Object.values((await import(job.module)) as Record<string, Driver>);
const driver = exported.find(({ name }) => name === job.driver);
if (!driver) throw new Error(`${job.module} does not export the ${job.driver} driver.`);

const office = new Office();
const guard = createGuard({ policy: officePolicy(job.policy), store, storeTimeoutMs: 30_000 });
const { stream, plan, delegated = [], saved, answers } = job;

const delegate = office.tool("delegate", [], async () => {
  const agent = { model: scriptedModel(steps(...delegated)), tools: office.tools };
  const nested = await driver.open(agent, { guard, conversation: "sub-agent" });
  return (await nested.send("Do your task.", { stream })).text;
});
const session = await driver.open(
  {
    model: scriptedModel(steps(...plan)),
    tools: [...office.tools, ...(job.delegated ? [delegate] : [])],
  },
  { guard, conversation: "chat", approvals: "pause", saved },
);
await (answers ? session.resume(answers, { stream }) : session.send("Go ahead.", { stream }));
send({ runs: office.runs });
