import { stableJson } from "../text/digest.ts";
import { isRecord } from "../text/values.ts";

/** Variables as JSON that is equal for equal values. A bigint is its digits, as in a scope. */
export function varsJson(vars: unknown): string {
  return stableJson(vars ?? {}, String);
}

function isSet(value: unknown): boolean {
  return value !== undefined && value !== null;
}

function differ(a: unknown, b: unknown): boolean {
  if (!isSet(a) || !isSet(b)) return false;
  if (isRecord(a) && isRecord(b)) return Object.keys(a).some((key) => differ(a[key], b[key]));
  const texts = (value: unknown) =>
    [value].flat().map((one) => (typeof one === "string" ? one : JSON.stringify(one)));
  return JSON.stringify(texts(a).sort()) !== JSON.stringify(texts(b).sort());
}

/** The names of the variables that both set, by whether their values differ. */
function compare(given: unknown, callers: unknown) {
  const [a, b] = [given, callers].map(
    (one) => JSON.parse(varsJson(one)) as Record<string, unknown>,
  );
  const shared = Object.keys(a ?? {}).filter((name) => isSet(a?.[name]) && isSet(b?.[name]));
  return { shared, differing: shared.filter((name) => differ(a?.[name], b?.[name])) };
}

/** Whether both set some variable, to different values. */
export function contradict(given: unknown, callers: unknown): boolean {
  return compare(given, callers).differing.length > 0;
}

/**
 * Whether they are surely another person's: they differ in a variable that the policy reads, or in
 * all. A sub-agent may well differ in just a role, or a request's id.
 */
export function areOthers(given: unknown, callers: unknown, read: ReadonlySet<string>): boolean {
  const { shared, differing } = compare(given, callers);
  return differing.some((name) => read.has(name) || differing.length === shared.length);
}
