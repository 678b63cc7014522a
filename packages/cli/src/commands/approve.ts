import { defineCommand, UsageError } from "../command.ts";
import { describeList, describeTool } from "../describe.ts";
import { print, printJson } from "../output.ts";
import { answerOptions, answerRequest } from "../waiting-calls.ts";

export const command = defineCommand({
  usage: "[--scope once|conversation] [--approver NAME] [--json] ID",
  description:
    "The call passes once when the agent makes it again with the same arguments.\n" +
    "ID is from `chaincaps approvals`; its first six characters are enough.",
  options: {
    scope: {
      type: "string",
      value: "SCOPE",
      help: '"conversation" also grants later calls to these destinations, for these origins',
    },
    ...answerOptions,
  },
  positionals: { name: "ID", min: 1, max: 1 },
  examples: ["chaincaps approve 3f9a1c", "chaincaps approve --scope conversation 3f9a1c"],
  async run(values, [id = ""]) {
    const { scope = "once" } = values;
    if (scope !== "once" && scope !== "conversation") {
      throw new UsageError('--scope is "once" or "conversation".');
    }
    const request = await answerRequest(id, { allow: true, scope }, values);
    if (values.json) printJson({ id: request.id, allow: true, scope });
    else {
      print(
        `Approved ${describeTool(request)} to ${describeList(request.destinations)}, ` +
          (scope === "once" ? "once." : "for the rest of this conversation."),
        "Ask the agent to make the same call again.",
      );
    }
    return 0;
  },
});
