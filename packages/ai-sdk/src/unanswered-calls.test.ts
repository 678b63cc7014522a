import { expect, test } from "vitest";
import { mail, mockModel, outside, read, setUp } from "./agent.test-helpers.ts";

test.each([false, true])(
  "a call that Stop left open does not end the chat (approved: %s)",
  async (approved) => {
    const app = setUp({});
    const toolApproval = () => "user-approval";
    const model = mockModel(read("public/menu"));
    const [reply] = (await app.run({ model, toolApproval })).responseMessages;
    const { approvalId } = reply.content.find(({ type }) => type === "tool-approval-request");
    const answer = {
      role: "tool",
      content: [{ type: "tool-approval-response", approvalId, approved }],
    };
    const bare = { ...reply, content: reply.content.filter(({ type }) => type === "tool-call") };
    const messages = [
      ...(approved ? [reply, answer] : [bare]),
      { role: "user", content: "Mail them." },
    ];
    await app.run({ model: mockModel(mail(outside)), messages });
    expect(app.mailed).toEqual([outside]);
  },
);
