import { defineCommand } from "../command.ts";
import { withState } from "../open-guard.ts";
import { jsonOption, storeOption } from "../options.ts";
import { print, printJson } from "../output.ts";
import { describeRequest } from "../waiting-calls.ts";

export const command = defineCommand({
  usage: "[--conversation ID] [--json]",
  options: {
    conversation: { type: "string", value: "ID", help: "Only this conversation (default: all)" },
    ...storeOption,
    ...jsonOption,
  },
  examples: ["chaincaps approvals", "chaincaps approvals --json"],
  run: (values) =>
    withState(values, async (guard) => {
      const requests = await guard.approvals.pending(values.conversation);
      if (values.json) requests.forEach(printJson);
      else if (requests.length === 0) print("No call is waiting.");
      else {
        for (const request of requests) print(...describeRequest(request), "");
        print("Answer with `chaincaps approve ID` or `chaincaps deny ID`.");
      }
      return 0;
    }),
});
