type Callback = (event: { toolCallId?: string }) => unknown;

const names = ["onInputDelta", "onInputAvailable"] as const;

export type InputCallbacks = Partial<Record<(typeof names)[number], Callback | undefined>>;

/** Mastra hands a tool's input callbacks the arguments before any verdict. This holds them back. */
export function deferInputCallbacks(tool: InputCallbacks) {
  const held = new Map<string | undefined, (() => unknown)[]>();
  const callbacks: InputCallbacks = {};
  for (const name of names) {
    const callback = tool[name];
    if (!callback) continue;
    callbacks[name] = (event) => {
      // A copy, so that the callback cannot change what was judged.
      const copy = "input" in event ? { ...event, input: structuredClone(event.input) } : event;
      const events = held.get(event.toolCallId) ?? [];
      events.push(() => callback.call(tool, copy));
      held.set(event.toolCallId, events);
    };
  }
  async function replay(toolCallId: string | undefined): Promise<void> {
    const events = held.get(toolCallId) ?? [];
    held.delete(toolCallId);
    // As in Mastra, a callback that fails does not stop the call.
    for (const event of events)
      await Promise.resolve()
        .then(event)
        .catch(() => undefined);
  }
  return { callbacks, replay };
}
