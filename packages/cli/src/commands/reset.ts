import { visible } from "@chaincaps/core";
import { defineCommand } from "../command.ts";
import { withState } from "../open-guard.ts";
import {
  auditOptions,
  conversationOption,
  defaultConversation,
  jsonOption,
  storeOption,
} from "../options.ts";
import { print, printJson } from "../output.ts";

export const command = defineCommand({
  usage: "[--conversation ID] [--json]",
  description:
    "Running proxies see it at once. Sealed values and approvals go too; labels on storage stay.\n" +
    "Start a new chat as well: the model in the old one still knows what it has read.",
  options: { ...conversationOption, ...storeOption, ...auditOptions, ...jsonOption },
  examples: ["chaincaps reset", "chaincaps reset --conversation support-17"],
  run: (values) =>
    withState(values, async (guard) => {
      const id = values.conversation ?? defaultConversation;
      const existed = await guard.store.read(id).then(
        ({ facts }) => facts.length > 0,
        // A damaged conversation is one to reset. Any other failure comes again in a moment.
        () => true,
      );
      await guard.conversation(id).reset();
      if (values.json) printJson({ id, existed });
      else if (existed) {
        print(
          `Conversation "${visible(id)}" is reset.`,
          "Start a new chat: the model in the old one still knows what it has read.",
        );
      } else {
        print(
          `Conversation "${visible(id)}" had nothing to reset.`,
          "`chaincaps status --all` lists the conversations in this store.",
        );
      }
      return 0;
    }),
});
