import { isRecord, unsupported } from "./guarded.ts";

/** A realtime voice is handed the agent's tools and calls them itself, outside any run. */
export function refuseRealtimeVoice(voice: unknown): void {
  const provider = isRecord(voice) && "realtimeProvider" in voice ? voice.realtimeProvider : voice;
  let definitions = 0;
  for (let layer = provider; isRecord(layer); layer = Object.getPrototypeOf(layer)) {
    if (Object.hasOwn(layer, "addTools")) definitions += 1;
  }
  // The base class of every voice defines it once, to do nothing.
  if (definitions > 1) {
    throw unsupported(
      "A realtime voice runs the agent's tools unchecked, so a guarded agent cannot have one.",
    );
  }
}

/** The voice that an agent was built with, unless that depends on the request. */
export function fixedVoice(agent: { readonly voice: unknown }): unknown {
  try {
    return agent.voice;
  } catch {
    return undefined;
  }
}
