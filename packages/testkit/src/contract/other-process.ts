import { fork } from "node:child_process";
import type { PolicyInput, Store } from "@chaincaps/core";
import type { Answered } from "../driver.ts";
import type { ScriptedReply } from "../model/scripted-model.ts";
import type { Office } from "./office.ts";
import type { World } from "./world.ts";

export interface Job {
  readonly module: string;
  readonly driver: string;
  readonly stream: boolean;
  readonly plan: readonly ScriptedReply[];
  readonly policy?: Partial<PolicyInput>;
  /** The plan of a sub-agent, which the tool `delegate` runs under an id of its own. */
  readonly delegated?: readonly ScriptedReply[];
  /** A paused chat and its answers. Without them, a new chat starts. */
  readonly saved?: string;
  readonly answers?: readonly Answered[];
}

export type FromChild =
  | { readonly id: number; readonly method: keyof Store; readonly args: unknown[] }
  | { readonly runs: Office["runs"] };

/**
 * Runs a chat in a new process, and returns the tools that ran there. That process shares nothing
 * with this one but the store, which it reaches by messages as it would a database. `prelude` is
 * code that runs there before anything is loaded.
 */
export function runElsewhere(
  { store, subject }: World,
  job: Omit<Job, "module" | "driver" | "stream">,
  prelude = "",
): Promise<Office["runs"]> {
  const child = fork(new URL("other-main.ts", import.meta.url), {
    execArgv: ["--conditions=@chaincaps/source", `--import=data:text/javascript,${prelude}`],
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
