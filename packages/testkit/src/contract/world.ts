import {
  createGuard,
  type Decision,
  type Guard,
  memoryStore,
  type PolicyInput,
  type Store,
} from "@chaincaps/core";
import { onTestFinished, test } from "vitest";
import type { ToolSpec } from "../agent.ts";
import type { Answered, Driver, Feature, RunOptions, SessionOptions } from "../driver.ts";
import type { ToolMessage } from "../model/messages.ts";
import { type Script, scriptedModel } from "../model/scripted-model.ts";
import { Office, officePolicy } from "./office.ts";

type GuardOptions = Omit<Parameters<typeof createGuard>[0], "policy">;

export interface Subject {
  readonly driver: Driver;
  /** The module that exports the driver, for another process to import. */
  readonly module: URL;
  readonly stream: boolean;
}

/** Everything that one case needs: tools, a store, guards on it, and chats on the driver. */
export class World extends Office {
  readonly subject: Subject;
  readonly store: Store = memoryStore();
  readonly decisions: Decision[] = [];
  #guard: Guard | undefined;

  constructor(subject: Subject) {
    super();
    this.subject = subject;
  }

  /** A new guard on this world's store, as after a restart. Later chats use it. */
  guard(policy?: Partial<PolicyInput>, options?: GuardOptions): Guard {
    return (this.#guard = createGuard({
      policy: officePolicy(policy),
      store: this.store,
      onDecision: (decision) => void this.decisions.push(decision),
      ...options,
    }));
  }

  /** The code of each call that was not let run. */
  get refusals(): (string | undefined)[] {
    return this.decisions
      .filter(({ phase, executed }) => phase === "call" && !executed)
      .map(({ code }) => code);
  }

  /** Opens a chat whose agent has the office's tools and `tools`. */
  async chat(
    script: Script,
    { tools = [], ...options }: SessionOptions & { tools?: ToolSpec[] } = {},
  ) {
    const { driver, stream } = this.subject;
    const model = scriptedModel(script);
    const session = await driver.open(
      { model, tools: [...this.tools, ...tools], instructions: "You help in an office." },
      {
        guard: this.#guard ?? this.guard(),
        conversation: "chat",
        onUnguarded: () => undefined,
        onWarning: () => undefined,
        ...options,
      },
    );
    onTestFinished(() => session.close());
    return {
      model,
      send: (text = "Go ahead.", more?: RunOptions) => session.send(text, { stream, ...more }),
      resume: (...answers: Answered[]) => session.resume(answers, { stream }),
      history: () => session.history(),
      save: () => session.save(),
      /** The tool results in the model's latest request. */
      results: (): ToolMessage[] =>
        model.requests.at(-1)?.messages.filter((message) => message.role === "tool") ?? [],
    };
  }
}

export type Chat = Awaited<ReturnType<World["chat"]>>;

/** Declares a case. It is skipped, with the driver's reason, if it needs what the driver lacks. */
export type Scenario = (
  name: string,
  needs: readonly Feature[],
  run: (world: World) => Promise<void>,
) => void;

export function scenarios(subject: Subject): Scenario {
  return (name, needs, run) => {
    test(name, async ({ skip }) => {
      const reason = needs.map((need) => subject.driver.unsupported[need]).find(Boolean);
      if (reason) skip(reason);
      await run(new World(subject));
    });
  };
}

/** For a run that may fail or not, as the framework chooses, where only its effects matter. */
export async function attempt(run: Promise<unknown>): Promise<void> {
  await run.catch(() => undefined);
}
