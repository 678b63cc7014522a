import type { Admission, Call } from "@chaincaps/core";
import type { Run } from "@chaincaps/core/kit";

interface Held {
  readonly call: Call;
  /** The arguments as they were judged. A callback may change the object afterwards. */
  readonly judged: string | undefined;
  readonly admission: Admission;
}

/** Carries admissions from the asynchronous hooks before `execute` into it. */
export class Admissions {
  readonly #run: Run;
  #held: Held[] = [];

  constructor(run: Run) {
    this.#run = run;
  }

  /** Admits a call, once however often it is asked, and keeps the answer for {@link take}. */
  async hold(call: Call, options?: Parameters<Run["admit"]>[1]): Promise<Admission> {
    const earlier = this.#find(call);
    if (earlier) return earlier.admission;
    const judged = snapshot(call.args);
    const admission = await this.#run.admit(call, options);
    this.#held.push({ call, judged, admission });
    return admission;
  }

  /** The admission held for this call, unless its arguments have changed since. */
  take(call: Call): Admission | undefined {
    const held = this.#find(call);
    if (!held) return undefined;
    this.#held = this.#held.filter((other) => other !== held);
    const { judged, admission } = held;
    if (admission.status !== "admitted") return admission;
    if (judged !== undefined && judged === snapshot(call.args)) return admission;
    void admission.release();
    return undefined;
  }

  /** Ends the calls that the SDK never came to execute. */
  async releaseAll(): Promise<void> {
    for (const { admission } of this.#held.splice(0)) {
      if (admission.status === "admitted") await admission.release();
    }
  }

  #find({ id, tool, args }: Call): Held | undefined {
    return this.#held.find(
      ({ call }) => call.id === id && call.tool === tool && call.args === args,
    );
  }
}

export function snapshot(args: unknown): string | undefined {
  try {
    return JSON.stringify(args);
  } catch {
    return undefined;
  }
}
