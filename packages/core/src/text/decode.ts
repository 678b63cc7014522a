import { ChainCapsError } from "../errors.ts";

function encodingOf([first, second]: Uint8Array): string {
  // Without a byte-order mark, the zero half of an ASCII character gives UTF-16 away.
  if ((first === 0xff && second === 0xfe) || (first !== 0 && second === 0)) return "utf-16le";
  if ((first === 0xfe && second === 0xff) || (first === 0 && second !== 0)) return "utf-16be";
  return "utf-8";
}

/**
 * Reads a text file as editors save it: UTF-8 or UTF-16, with or without a byte-order mark. Other
 * encodings are refused, since a guessed letter would make a rule miss.
 *
 * @example
 * const text = decodeText(readFileSync("cases.jsonl"));
 */
export function decodeText(bytes: Uint8Array): string {
  const encoding = encodingOf(bytes);
  try {
    return new TextDecoder(encoding, { fatal: true }).decode(bytes);
  } catch {
    const [before = ""] = new TextDecoder(encoding).decode(bytes).split("\ufffd", 1);
    const line = before.split("\n").length;
    const message = `Line ${line} is not valid ${encoding.toUpperCase()}. Save the file as UTF-8.`;
    throw new ChainCapsError("invalid-input", message);
  }
}
