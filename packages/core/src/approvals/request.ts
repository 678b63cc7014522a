// What a person is asked, and what their answer is bound to.
import type { ApprovalRequest } from "../api/approval-request.ts";
import type { Call } from "../api/call.ts";
import { deciding } from "../kernel/findings.ts";
import type { Case } from "../plan/call.ts";
import { randomHex } from "../random.ts";
import { concealerFor } from "../records/conceal.ts";
import { forScreen, type SealedValues } from "../sealed/values.ts";
import { shortDigest, stableJson } from "../text/digest.ts";
import { visible } from "../text/visible.ts";

export function bindingOf(conversation: string, { server, tool, id, args }: Call): string {
  return shortDigest(stableJson([conversation, server, tool, id, args]));
}

export function lineageOf({ plan, judgement }: Case): string {
  const fed = judgement.inflows.filter(({ restriction }) => !restriction.budget.unrestricted);
  const atStake = [...fed.map(({ restriction }) => restriction), ...(plan.spared ?? [])];
  const ids = [...new Set(atStake.map(({ id }) => id))].sort();
  const writes = plan.writes.map(({ region }) => region.text);
  return shortDigest(JSON.stringify([plan.context.digest, ids, writes]));
}

export function requestFor(
  conversation: string,
  { call, plan, judgement, values }: Case & { readonly values: SealedValues },
  ttlMs: number,
): ApprovalRequest {
  const findings = deciding(judgement.findings);
  const listed = (names: (string | undefined)[]) =>
    [...new Set(names)].flatMap((name) => (name ? visible(name) : []));
  const conceal = concealerFor(call.args, plan.carried) ?? String;
  const destinations = listed(findings.map(({ write }) => write && conceal(write.region.text)));
  const sources = listed(findings.map(({ restriction }) => restriction?.origin.text));
  const args = visible(stableJson(forScreen(call.args, values).shown));
  const tool = visible(call.tool);
  const summary = [
    `Allow ${tool}${destinations.length > 0 ? ` to write to ${destinations.join(", ")}` : ""}?`,
    ...(sources.length > 0 ? [`Data at stake: ${sources.join(", ")}`] : []),
    ...listed(findings.map(({ message }) => message)),
    `Arguments: ${args}`,
  ].join("\n");
  return {
    id: randomHex(8),
    conversation,
    ...(call.server && { server: call.server }),
    tool,
    ...(call.id && { callId: call.id }),
    destinations,
    sources,
    arguments: args,
    summary,
    expires: new Date(Date.now() + ttlMs).toISOString(),
  };
}
