import { type ApprovalAnswer, type ApprovalRequest, visible } from "@chaincaps/core";
import { type Options, UsageError, type Values } from "./command.ts";
import { userName } from "./open-audit.ts";
import { withState } from "./open-guard.ts";
import { jsonOption, storeOption } from "./options.ts";
import { style } from "./output.ts";

/** Shorter than this, a mistyped id could name another call. */
const shortestId = 6;

export const answerOptions = {
  approver: {
    type: "string",
    value: "NAME",
    help: "Who answers, for the audit log (default: your user name)",
  },
  ...storeOption,
  ...jsonOption,
} as const satisfies Options;

export function describeRequest({ id, conversation, expires, summary }: ApprovalRequest): string[] {
  return [
    `${style("bold", visible(id))}  in "${visible(conversation)}", until ${visible(expires)}`,
    ...summary.split("\n").map((line) => `  ${visible(line)}`),
  ];
}

/** Answers the one waiting call whose id is, or starts with, `id`. */
export function answerRequest(
  id: string,
  answer: ApprovalAnswer,
  values: Values<typeof answerOptions>,
): Promise<ApprovalRequest> {
  return withState(values, async (guard) => {
    const [request, another] = (await guard.approvals.pending()).filter((each) =>
      id.length < shortestId ? each.id === id : each.id.startsWith(id),
    );
    if (another) throw new UsageError(`several ids start with ${id}. Give more of it.`);
    if (!request) {
      throw new UsageError(
        `no call with the id ${id} is waiting: it may be answered or expired. ` +
          "See `chaincaps approvals`.",
      );
    }
    await guard.approvals.answer(request.id, {
      ...answer,
      approver: values.approver ?? userName(),
    });
    return request;
  });
}
