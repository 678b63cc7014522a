import { defineCommand } from "../command.ts";
import { describeList, describeTool } from "../describe.ts";
import { print, printJson } from "../output.ts";
import { answerOptions, answerRequest } from "../waiting-calls.ts";

export const command = defineCommand({
  usage: "[--approver NAME] [--json] ID",
  description: "ID is from `chaincaps approvals`; its first six characters are enough.",
  options: answerOptions,
  positionals: { name: "ID", min: 1, max: 1 },
  examples: ["chaincaps deny 3f9a1c"],
  async run(values, [id = ""]) {
    const request = await answerRequest(id, { allow: false }, values);
    if (values.json) printJson({ id: request.id, allow: false });
    else print(`Refused ${describeTool(request)} to ${describeList(request.destinations)}.`);
    return 0;
  },
});
