import { visible } from "@chaincaps/core";
import { defineCommand } from "../command.ts";
import { openAfresh, openStore, remember } from "../open-store.ts";
import { jsonOption, storeIdOption, storeOption } from "../options.ts";
import { columns, print, printJson } from "../output.ts";
import { addressOf } from "../store-address.ts";

export const command = defineCommand({
  usage: "[--start-afresh] [--json]",
  description:
    "It exits with 2 if the store is lost, or cannot be used. If you can, restore a lost store\n" +
    "from a backup: after --start-afresh, the chats and files that it knew of look clean.",
  options: {
    "start-afresh": {
      type: "boolean",
      help: "Accept the store that is there now, or make an empty one. It deletes nothing",
    },
    ...storeOption,
    ...storeIdOption,
    ...jsonOption,
  },
  examples: ["chaincaps store", "chaincaps store --start-afresh"],
  async run(values) {
    const address = addressOf(values.store);
    const afresh = values["start-afresh"];
    const opened = await (afresh
      ? openAfresh(address)
      : openStore(values.store, { existing: true, pin: values["store-id"] }));
    try {
      const identity = await opened.store.identity?.();
      if (afresh) await remember(address, opened.store);
      if (values.json) printJson({ store: address.name, identity: identity ?? null });
      else {
        print(
          ...columns([
            ["Store:", visible(address.name)],
            ["Identity:", visible(identity ?? "none yet. It gets one when a guard next uses it.")],
          ]),
          ...(afresh ? ["", nextSteps] : []),
        );
      }
      return 0;
    } finally {
      await opened.close();
    }
  },
});

const nextSteps =
  "Restart the proxies and applications that use it, and update any pinned identity.\n" +
  "End the old chats: their models still know what they have read.";
