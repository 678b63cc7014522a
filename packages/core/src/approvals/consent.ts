import type { ApprovalRequest } from "../api/approval-request.ts";
import type { AdmitOptions, Call } from "../api/call.ts";
import type { Decision } from "../api/decision.ts";
import type { Context } from "../budget/context.ts";
import type { DenialCode } from "../errors.ts";
import { verdictOf } from "../kernel/call.ts";
import type { Ledger } from "../kernel/state.ts";
import { concealerFor } from "../records/conceal.ts";
import { deciding } from "../records/denial.ts";
import { fieldText, fillHandles } from "../sealed/handles.ts";
import type { Examination } from "../shell/examine.ts";
import type { Scene } from "../shell/scene.ts";
import { encode } from "../store/format.ts";
import { randomHex, shortDigest, stableJson } from "../text/digest.ts";
import { memo } from "../text/values.ts";
import { visible } from "../text/visible.ts";
import type { Filed } from "./approvals.ts";

export type Consent =
  | { readonly is: "given"; readonly approval?: Decision["approval"] }
  | { readonly is: "awaited"; readonly request: ApprovalRequest }
  | {
      readonly is: "denied";
      readonly code: DenialCode;
      readonly message?: string;
      readonly approval?: Decision["approval"];
    };

export interface Case {
  readonly call: Call;
  readonly examination: Examination;
  readonly ledger: Ledger;
  readonly context: Context;
  /** The model has just emitted this call, so it is no replay of an earlier one with the same id. */
  readonly fresh: boolean;
}

export function bindingOf(conversation: string, { server, tool, id, args }: Call): string {
  return shortDigest(stableJson([conversation, server, tool, id, args]));
}

function lineageOf({ examination, context }: Case): string {
  const fed = examination.inflows.filter(({ restriction }) => !restriction.budget.unrestricted);
  const writes = examination.plan?.writes.map(({ region }) => region.text);
  return shortDigest(
    JSON.stringify([
      context.digest,
      [...new Set(fed.map(({ restriction }) => restriction.id))].sort(),
      writes,
    ]),
  );
}

function requestFor({ runtime, session }: Scene, { call, examination }: Case): ApprovalRequest {
  const findings = deciding(examination.findings);
  const listed = (names: (string | undefined)[]) =>
    [...new Set(names)].flatMap((name) => (name ? visible(name) : []));
  const conceal = concealerFor(call.args, examination.carried) ?? String;
  const destinations = listed(findings.map(({ write }) => write && conceal(write.region.text)));
  const sources = listed(findings.map(({ restriction }) => restriction?.origin.text));
  // A value that may not reach the screen stays a handle even here.
  const shown = fillHandles(call.args, (id, path, handle) => {
    const value = examination.values.get(id);
    return (
      (value?.restrictions.every(({ budget }) => budget.displayable)
        ? fieldText(value, path)
        : undefined) ?? handle
    );
  });
  const args = visible(stableJson(shown));
  const tool = visible(call.tool);
  const summary = [
    `Allow ${tool}${destinations.length > 0 ? ` to write to ${destinations.join(", ")}` : ""}?`,
    ...(sources.length > 0 ? [`Data at stake: ${sources.join(", ")}`] : []),
    ...listed(findings.map(({ message }) => message)),
    `Arguments: ${args}`,
  ].join("\n");
  const expires = new Date(Date.now() + runtime.approvals.ttlMs).toISOString();
  const names = {
    ...(call.server && { server: call.server }),
    tool,
    ...(call.id && { callId: call.id }),
  };
  return {
    id: randomHex(8),
    conversation: session.id,
    ...names,
    destinations,
    sources,
    arguments: args,
    summary,
    expires,
  };
}

function grantFacts({ findings }: Examination, request: string): string[] {
  const lifted = new Map<string, string[]>();
  for (const { write, restriction } of deciding(findings)) {
    if (write && restriction) memo(lifted, write.region.text, () => []).push(restriction.id);
  }
  return [...lifted].map(([destination, over]) =>
    encode({ is: "grant", destination, over, request }),
  );
}

function alreadyUsed(id: string): Consent {
  return {
    is: "denied",
    code: "approval-invalid",
    message: "Its approval has already been used.",
    approval: { id },
  };
}

/** What an earlier request means for this call, or undefined if it must be judged afresh. */
async function byRecord(
  scene: Scene,
  filed: Filed,
  current: Case,
  options: AdmitOptions,
): Promise<Consent | undefined> {
  const { approvals } = scene.runtime;
  const { id, status, approver, scope } = filed;
  const replayed = current.call.id !== undefined && !current.fresh;
  const live = filed.expires >= Date.now();
  const needed = verdictOf(current.examination.findings) === "ask";
  if (status === "used") return replayed ? alreadyUsed(id) : undefined;
  if (status === "refused") {
    const refusal: Consent = {
      is: "denied",
      code: "approval-refused",
      message: "A person refused it.",
      approval: { id, approver },
    };
    return replayed || (live && current.call.id === undefined) ? refusal : undefined;
  }
  const lineage = needed ? lineageOf(current) : filed.lineage;
  if (status === "pending") {
    // A call that has paused once waits for its answer, which may be a refusal.
    const waits = live && lineage === filed.lineage && (needed || replayed);
    return waits && filed.request ? { is: "awaited", request: filed.request } : undefined;
  }
  if (!(await approvals.isValid(filed, lineage, options.token))) return undefined;
  if (!(await approvals.use(filed))) return alreadyUsed(id);
  if (scope === "conversation") await scene.session.add([], grantFacts(current.examination, id));
  return { is: "given", approval: { id, approver, scope } };
}

/** Settles what people have said, or still must say, about a call that no budget denies outright. */
export async function seekConsent(
  scene: Scene,
  current: Case,
  options: AdmitOptions,
  attempts = 3,
): Promise<Consent> {
  const { runtime, session, approve } = scene;
  const binding = bindingOf(session.id, current.call);
  const needed = verdictOf(current.examination.findings) === "ask";
  const known = needed || current.ledger.asked.has(binding);
  const filed = known
    ? await runtime.approvals.find({ conversation: session.id, binding })
    : undefined;
  const settled = filed && (await byRecord(scene, filed, current, options));
  if (settled) return settled;
  if (!needed) return { is: "given" };
  if (options.token !== undefined || (!options.pause && !approve && filed?.status === "approved")) {
    const message =
      "Its approval has expired, is for another call, or was given before a later restricted read.";
    return { is: "denied", code: "approval-invalid", message };
  }
  if (!options.pause && !approve) return { is: "denied", code: "approval-required" };
  const request = requestFor(scene, current);
  await session.add([], [encode({ is: "asked", binding, request: request.id })]);
  if (await runtime.approvals.open(binding, request, lineageOf(current), filed))
    return { is: "awaited", request };
  return attempts > 1
    ? seekConsent(scene, current, options, attempts - 1)
    : { is: "denied", code: "approval-required" };
}
