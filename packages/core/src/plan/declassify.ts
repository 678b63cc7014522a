import type { Releases } from "../kernel/planned.ts";
import type { Declassifier, Manifest } from "../policy/specs.ts";
import { flatten, jsonText } from "../template/result.ts";
import { isRecord } from "../text/values.ts";
import type { Rulebook } from "./rulebook.ts";

/** What the policy trusts a tool to release, and under which budget. */
export function releasesOf(manifest: Manifest, rules: Rulebook): Releases | undefined {
  const to = rules.toolRestriction(manifest, "declassified");
  const from = manifest.declassifies?.from.flatMap((pattern) => rules.regions(pattern));
  return from && to && { from, to };
}

/** Whether a result is no more than the kind of answer that may be released. */
export function fitsOutput({ output }: Declassifier, result: unknown): boolean {
  if (output === undefined) return true;
  const { text, data } = flatten(result);
  const answer = text.replace(/\n$/, "");
  const [only, ...more] = isRecord(data) ? Object.values(data) : [data];
  if (data !== undefined && (more.length > 0 || (only !== answer && jsonText(only) !== answer)))
    return false;
  if (output === "boolean") return /^([Yy]es|[Nn]o|[Tt]rue|[Ff]alse|YES|NO)\.?$/.test(answer);
  if (output === "number") return answer.length <= 24 && /^-?\d+(\.\d+)?$/.test(answer);
  return output.includes(answer);
}
