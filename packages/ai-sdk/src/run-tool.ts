import type { Admitted, Labelled } from "@chaincaps/core";
import { substituteOutput } from "./substitute.ts";

/**
 * Runs an admitted tool and labels all that comes of it. The SDK tells a streaming tool by what
 * `execute` returns synchronously, so this returns an iterable exactly when the tool does.
 */
export function runTool(
  admitted: Admitted,
  execute: () => unknown,
): Promise<unknown> | AsyncIterable<unknown> {
  let output: unknown;
  try {
    output = admitted.enter(execute);
  } catch (error) {
    return fail(admitted, error);
  }
  if (isAsyncIterable(output)) return labelEach(admitted, output);
  return Promise.resolve(output).then(
    async (result) => shown(await admitted.label({ result }), result),
    (error: unknown) => fail(admitted, error),
  );
}

/** The final output of {@link runTool}, whichever shape it has. */
export async function finalOutput(output: unknown): Promise<unknown> {
  if (!isAsyncIterable(output)) return output;
  let last: unknown;
  for await (last of output);
  return last;
}

export function isAsyncIterable(value: unknown): value is AsyncIterable<unknown> {
  return (
    typeof (value as Partial<AsyncIterable<unknown>> | null)?.[Symbol.asyncIterator] === "function"
  );
}

function shown(labelled: Labelled, result: unknown): unknown {
  return labelled.status === "shown" ? result : substituteOutput(labelled);
}

async function fail(admitted: Admitted, error: unknown): Promise<unknown> {
  const labelled = await admitted.label({ error });
  if (labelled.status === "shown") throw error;
  return substituteOutput(labelled);
}

async function* labelEach(admitted: Admitted, output: AsyncIterable<unknown>): AsyncGenerator {
  let iterator: AsyncIterator<unknown> | undefined;
  let ended = false;
  let last: unknown;
  let heldBack = false;
  try {
    for (;;) {
      let step: IteratorResult<unknown>;
      try {
        // A generator's body runs in the context of whoever pulls it.
        step = await admitted.enter(() => (iterator ??= output[Symbol.asyncIterator]()).next());
      } catch (error) {
        ended = true;
        yield await fail(admitted, error);
        return;
      }
      if (step.done) break;
      last = step.value;
      heldBack = (await admitted.label({ result: last, partial: true })).status !== "shown";
      if (!heldBack) yield last;
    }
    ended = true;
    const labelled = await admitted.label({ result: last });
    if (heldBack || labelled.status !== "shown") yield shown(labelled, last);
  } finally {
    if (!ended) {
      await admitted.release();
      await admitted.enter(() => iterator?.return?.());
    }
  }
}
