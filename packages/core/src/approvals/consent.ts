import type { ApprovalAnswer, ApprovalRequest, Approver } from "../api/approval-request.ts";
import type { Decision } from "../api/decision.ts";
import { ChainCapsError, type DenialCode } from "../errors.ts";
import { grantsFor } from "../kernel/facts.ts";
import type { Case } from "../plan/call.ts";
import type { SealedValues } from "../sealed/values.ts";
import type { Session } from "../store/session.ts";
import type { ApprovalDesk, Filed } from "./approvals.ts";
import { bindingOf, lineageOf, requestFor } from "./request.ts";

export interface Unmet {
  readonly code: DenialCode;
  readonly message?: string;
  readonly approval?: Decision["approval"];
}

export type Consent =
  | { readonly is: "given"; readonly approval?: Decision["approval"] }
  | { readonly is: "awaited"; readonly request: ApprovalRequest }
  | ({ readonly is: "denied" } & Unmet);

export interface Asking {
  readonly desk: ApprovalDesk;
  readonly session: Session;
  /** There is a callback to ask, or the caller can pause. */
  readonly canAsk: boolean;
  readonly token: string | undefined;
  /** The model has just emitted this call, so it is no replay of an earlier one with the same id. */
  readonly isFresh: boolean;
  readonly summarise: (request: ApprovalRequest) => string;
}

function denied(code: DenialCode, message?: string, approval?: Unmet["approval"]): Consent {
  return { is: "denied", code, message, approval };
}

/** What an earlier request means for this call, or undefined if it must be judged afresh. */
async function byRecord(filed: Filed, judged: Case, asking: Asking): Promise<Consent | undefined> {
  const { desk, session, token, isFresh } = asking;
  const { call, judgement } = judged;
  const { id, status, approver, scope } = filed;
  const replayed = call.id !== undefined && !isFresh;
  const live = filed.expires >= Date.now();
  const needed = judgement.verdict === "ask";
  const used = denied("approval-invalid", "Its approval has already been used.", { id });
  if (status === "used") return replayed ? used : undefined;
  if (status === "refused") {
    const stands = replayed || (live && call.id === undefined);
    return stands
      ? denied("approval-refused", "A person refused it.", { id, approver })
      : undefined;
  }
  const lineage = needed ? lineageOf(judged) : filed.lineage;
  if (status === "pending") {
    // A call that has paused once waits for its answer, which may be a refusal.
    const waits = live && lineage === filed.lineage && (needed || replayed);
    return waits && filed.request ? { is: "awaited", request: filed.request } : undefined;
  }
  if (!(await desk.isValid(filed, lineage, token))) return undefined;
  if (!(await desk.use(filed))) return used;
  if (scope === "conversation") await session.add(grantsFor(judgement.findings, id));
  return { is: "given", approval: { id, approver, scope } };
}

/** Settles what people have said, or still must say, about a call that no budget denies outright. */
export async function seekConsent(
  judged: Case & { readonly values: SealedValues },
  asking: Asking,
  attempts = 3,
): Promise<Consent> {
  const { desk, session, canAsk, token } = asking;
  const { asked } = judged.state;
  const needed = judged.judgement.verdict === "ask";
  if (!needed && asked.size === 0) return { is: "given" };
  const binding = bindingOf(session.id, judged.call);
  const pointer = { conversation: session.id, binding };
  const filed = needed || asked.has(binding) ? await desk.find(pointer) : undefined;
  const settled = filed && (await byRecord(filed, judged, asking));
  if (settled) return settled;
  if (!needed) return { is: "given" };
  if (token !== undefined || (!canAsk && filed?.status === "approved")) {
    const message =
      "Its approval has expired, is for another call, or was given before a later restricted read.";
    return denied("approval-invalid", message);
  }
  if (!canAsk) return denied("approval-required");
  const ours = requestFor(session.id, judged, desk.ttlMs);
  const request = { ...ours, summary: asking.summarise(ours) };
  await session.add([{ is: "asked", binding, request: request.id }]);
  if (await desk.open(binding, request, lineageOf(judged), filed))
    return { is: "awaited", request };
  return attempts > 1 ? seekConsent(judged, asking, attempts - 1) : denied("approval-required");
}

/** Puts a request to the application's callback, and files its answer. */
export async function askPerson(desk: ApprovalDesk, approve: Approver, request: ApprovalRequest) {
  let said: ApprovalAnswer | boolean | undefined;
  try {
    said = await approve(request);
  } catch (cause) {
    await desk.cancel(request.id);
    throw new ChainCapsError("guard-error", "The approver failed.", { cause });
  }
  const answer =
    typeof said === "object" && (said as unknown) !== null ? said : { allow: said === true };
  await desk.answer(request.id, answer);
}
