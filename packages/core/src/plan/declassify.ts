import type { PlannedResult, Releases } from "../kernel/planned.ts";
import type { Declassifier, Manifest } from "../policy/specs.ts";
import { flatten, jsonText } from "../template/result.ts";
import { isRecord } from "../text/values.ts";
import { spelledRegions } from "./named.ts";
import type { Rulebook } from "./rulebook.ts";

/** What the policy trusts a tool to release, and under which budget. */
export function releasesOf(manifest: Manifest, rules: Rulebook): Releases | undefined {
  const to = rules.toolRestriction(manifest, "declassified");
  const from = manifest.declassifies?.from.flatMap((pattern) => rules.regions(pattern));
  return from && to && { from, to };
}

/** The one short answer that a result is, unless it holds more. */
function answerOf(result: unknown): string | undefined {
  const { text, data } = flatten(result);
  const answer = text.replace(/\n$/, "");
  const [only, ...more] = isRecord(data) ? Object.values(data) : [data];
  const isSame = more.length === 0 && (only === answer || jsonText(only) === answer);
  return data === undefined || isSame ? answer : undefined;
}

function fits(output: "boolean" | "number" | readonly string[], answer: string): boolean {
  if (output === "boolean") return /^([Yy]es|[Nn]o|[Tt]rue|[Ff]alse|YES|NO)\.?$/.test(answer);
  if (output === "number") return answer.length <= 24 && /^-?\d+(\.\d+)?$/.test(answer);
  return output.includes(answer);
}

/** Whether a result is no more than the kind of answer that may be released. */
export function planOutput(
  { output }: Declassifier,
  result: unknown,
  rules: Rulebook,
): Pick<PlannedResult, "fitsOutput" | "answer"> {
  if (output === undefined) return { fitsOutput: true };
  const text = answerOf(result);
  if (text === undefined) return { fitsOutput: false };
  if (typeof output === "string" || !("known" in output)) return { fitsOutput: fits(output, text) };
  // Any other spelling of the same name, such as another letter case, could carry more.
  const [answer] = spelledRegions(output.known, text, rules);
  return { fitsOutput: answer?.text === `${output.known}:${text}`, answer };
}
