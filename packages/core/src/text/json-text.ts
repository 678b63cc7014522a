// Some hosts and models send a list, an object or null as JSON text, and some servers unpack it.
import { isRecord } from "./values.ts";

const mayBeJson = /^\s*(?:[[{"]|null\s*$)/;
const strings = /"([^"\\]*(?:\\.[^"\\]*)*)"(\s*:)?/g;

const stringsAndWords = /"[^"\\]*(?:\\.[^"\\]*)*"?|NaN|-?Infinity/gs;

/** Python's parser also takes `NaN` and `Infinity`. */
function strictly(text: string): string {
  if (!/NaN|Infinity/.test(text)) return text;
  return text.replace(stringsAndWords, (found) => (found.startsWith('"') ? found : `"${found}"`));
}

function parsed(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** Parsers disagree on which of two equal keys counts, so such a key gets a list of both values. */
function withEveryKey(json: string): object | null {
  let count = 0;
  const numbered = json.replace(strings, (all, body: string, colon?: string) =>
    colon ? `"${count++} ${body}":` : all,
  );
  return JSON.parse(numbered, (_, value: unknown) => {
    if (!isRecord(value)) return value;
    const byName = Map.groupBy(Object.entries(value), ([key]) => key.slice(key.indexOf(" ") + 1));
    return Object.fromEntries(
      [...byName].map(([name, all]) => [name, all[1] ? all.map(([, one]) => one) : all[0]?.[1]]),
    );
  }) as object | null;
}

/** The list, object or null that a value is the JSON text of, however often it was encoded. */
export function unpack(text: unknown): object | null | undefined {
  if (typeof text !== "string" || !mayBeJson.test(text)) return undefined;
  const json = strictly(text.trim());
  const value = parsed(json);
  return typeof value === "object" ? withEveryKey(json) : unpack(value);
}
