import { ChainCapsError, limits } from "@chaincaps/core";
import { nestsDeeperThan } from "@chaincaps/core/engine";

/** Undefined if the text is not JSON. Throws, naming `place`, if it is too deep to work on. */
export function parseJson(text: string, place: string): unknown {
  let value: unknown;
  try {
    value = JSON.parse(text);
  } catch {
    // The parser's own message quotes the text, which may hold recorded data.
    return undefined;
  }
  if (!nestsDeeperThan(limits.inputDepth, value)) return value;
  const message = `${place}: it nests more than ${limits.inputDepth} levels deep.`;
  throw new ChainCapsError("invalid-input", message);
}
