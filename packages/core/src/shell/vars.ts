import { stableJson } from "../text/digest.ts";
import { isRecord } from "../text/values.ts";

/** Variables as JSON that is equal for equal values. A bigint is its digits, as in a scope. */
export function varsJson(vars: unknown): string {
  return stableJson(vars ?? {}, String);
}

function differ(a: unknown, b: unknown): boolean {
  if (a === undefined || a === null || b === undefined || b === null) return false;
  if (isRecord(a) && isRecord(b)) return Object.keys(a).some((key) => differ(a[key], b[key]));
  const texts = (value: unknown) =>
    [value].flat().map((one) => (typeof one === "string" ? one : JSON.stringify(one)));
  return JSON.stringify(texts(a).sort()) !== JSON.stringify(texts(b).sort());
}

/** Whether both set some variable, to different values. Such variables are different people's. */
export function contradict(a: unknown, b: unknown): boolean {
  return differ(JSON.parse(varsJson(a)), JSON.parse(varsJson(b)));
}
