import { limits } from "./limits.ts";

export interface Shape {
  /** Keys as written. Fewer after parsing means that one was repeated. */
  readonly keys: number;
  /** Offsets of the commas between the items of an outermost array. */
  readonly separators: readonly number[];
}

/** Measures JSON text without building it, so that a limit holds before any memory is spent. */
export function scan(text: string): Shape | { readonly exceeds: string } {
  const separators: number[] = [];
  let outermostArray = false;
  let keys = 0;
  let values = 0;
  let depth = 0;
  for (let index = 0; index < text.length; index++) {
    switch (text.charCodeAt(index)) {
      case 0x22: // "
        index = endOfString(text, index);
        break;
      case 0x3a: // :
        keys++;
        break;
      case 0x2c: // ,
        if (++values > limits.values) return { exceeds: `${limits.values} values` };
        if (depth === 1 && outermostArray && separators.push(index) >= limits.batchMessages) {
          return { exceeds: `${limits.batchMessages} messages in a batch` };
        }
        break;
      case 0x5b: // [
      case 0x7b: // {
        if (depth === 0) outermostArray = text[index] === "[";
        if (++depth > limits.depth) return { exceeds: `${limits.depth} levels of nesting` };
        if (++values > limits.values) return { exceeds: `${limits.values} values` };
        break;
      case 0x5d: // ]
      case 0x7d: // }
        depth--;
    }
  }
  return { keys, separators };
}

// Payloads are mostly long strings, which indexOf crosses far faster than a loop.
function endOfString(text: string, start: number): number {
  for (let quote = text.indexOf('"', start + 1); quote >= 0; quote = text.indexOf('"', quote + 1)) {
    let before = quote - 1;
    while (text.charCodeAt(before) === 0x5c) before--;
    if ((quote - before) % 2 === 1) return quote;
  }
  return text.length;
}

export function countKeys(value: unknown): number {
  if (typeof value !== "object" || value === null) return 0;
  const isList = Array.isArray(value);
  const items: unknown[] = isList ? value : Object.values(value);
  let keys = isList ? 0 : items.length;
  for (const item of items) if (typeof item === "object") keys += countKeys(item);
  return keys;
}
