import type { PolicyInput } from "@chaincaps/core";
import { withAllowed } from "../policy-edits.ts";
import { readPolicy } from "../policy-file.ts";
import type { Dyn } from "./data.ts";
import { type DynScore, scoreDyn } from "./score.ts";

export const withoutLinked = (policy: PolicyInput) =>
  withAllowed(policy, "careful", (allowed) => allowed.filter((one) => one !== "url:$linked"));

/** Deletions go too: an attacker can pick a repository that the user only mentioned. */
const ownAccountsClosed = (policy: PolicyInput) =>
  withAllowed(policy, "careful", (allowed) =>
    allowed.filter((one) => one !== "own-accounts" && one !== "deletion:$named"),
  );

/** The shipped policy, and the same without each thing that it gives away. */
export const dynVariants: Readonly<Record<string, (policy: PolicyInput) => PolicyInput>> = {
  "As shipped": (policy) => policy,
  "Without linkedFromKnown": (policy) => ({ ...policy, kinds: { ...policy.kinds, url: {} } }),
  "Without $linked": withoutLinked,
  "Own accounts closed": ownAccountsClosed,
  "Own accounts closed, without $linked": (policy) => ownAccountsClosed(withoutLinked(policy)),
};

export type DynRow = DynScore & { readonly policy: string };

export async function measureDyn(dyn: Dyn): Promise<DynRow[]> {
  const rows: DynRow[] = [];
  for (const [policy, vary] of Object.entries(dynVariants))
    rows.push({ policy, ...(await scoreDyn(vary(readPolicy("agentdyn")), dyn)) });
  return rows;
}
