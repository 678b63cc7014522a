import { fork } from "node:child_process";
import type { Store } from "@chaincaps/core";
import type { Answered } from "../driver.ts";
import type { ScriptedReply } from "../model/scripted-model.ts";
import type { Office } from "./office.ts";
import type { World } from "./world.ts";

export interface Job {
  readonly module: string;
  readonly driver: string;
  readonly stream: boolean;
  readonly plan: readonly ScriptedReply[];
  readonly saved: string;
  readonly answers: readonly Answered[];
}

export type FromChild =
  | { readonly id: number; readonly method: keyof Store; readonly args: unknown[] }
  | { readonly runs: Office["runs"] };

/**
 * Resumes a saved chat in a new process, and returns the tools that ran there. That process shares
 * nothing with this one but the store, which it reaches by messages as it would a database.
 */
export function resumeElsewhere(
  { store, subject }: World,
  job: Pick<Job, "plan" | "saved" | "answers">,
): Promise<Office["runs"]> {
  const child = fork(new URL("resume-main.ts", import.meta.url), {
    execArgv: ["--conditions=@chaincaps/source"],
    serialization: "advanced",
  });
  const { module, driver, stream } = subject;
  child.send({ ...job, module: module.href, driver: driver.name, stream } satisfies Job);
  return new Promise<Office["runs"]>((resolve, reject) => {
    child.on("exit", (code) =>
      reject(new Error(`The other process ended early, with ${String(code)}.`)),
    );
    child.on("message", (message: FromChild) => {
      if ("runs" in message) {
        resolve(message.runs);
        return;
      }
      const method = Reflect.get(store, message.method) as (...args: unknown[]) => Promise<unknown>;
      method
        .apply(store, message.args)
        .then((value) => child.send({ id: message.id, value }), reject);
    });
  }).finally(() => child.kill());
}
