import type { ManifestInput, PolicyInput } from "@chaincaps/core";
import { isRecord, listOf } from "@chaincaps/core/engine";

/** A policy in which one named budget allows other things. */
export function withAllowed(
  policy: PolicyInput,
  name: string,
  change: (allowed: readonly string[]) => string[],
): PolicyInput {
  const budget = policy.budgets?.[name];
  if (budget === undefined) throw new Error(`The policy has no budget "${name}".`);
  const long = isRecord(budget) ? budget : { allow: budget };
  const allow = change(listOf(long.allow as string | string[] | undefined));
  return { ...policy, budgets: { ...policy.budgets, [name]: { ...long, allow } } };
}

export const withTools = (
  policy: PolicyInput,
  tools: Readonly<Record<string, ManifestInput>>,
): PolicyInput => ({ ...policy, tools: { ...policy.tools, ...tools } });
