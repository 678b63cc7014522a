import { visible } from "@chaincaps/core";
import { Actions } from "@chaincaps/core/engine";
import { defineCommand, UsageError } from "../command.ts";
import { rememberIdentity } from "../known-stores.ts";
import { openAudit, userName } from "../open-audit.ts";
import { openAfresh, openStore } from "../open-store.ts";
import { auditOptions, jsonOption, storeIdOption, storeOption } from "../options.ts";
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
    ...auditOptions,
    ...jsonOption,
  },
  examples: ["chaincaps store", "chaincaps store --start-afresh"],
  async run(values) {
    const address = addressOf(values.store);
    const afresh = values["start-afresh"];
    if (afresh && values["store-id"] !== undefined)
      throw new UsageError("--start-afresh accepts any store, so it takes no --store-id.");
    // First, so that nothing is made if the log cannot be opened.
    const audit = afresh ? await openAudit(values) : undefined;
    const opened = await (afresh
      ? openAfresh(address)
      : openStore(values.store, { existing: true, pin: values["store-id"] }));
    try {
      const identity = await opened.store.identity?.();
      if (afresh && identity !== undefined) {
        const actions = new Actions(audit ? [audit.log] : [], [], userName());
        await actions.perform({ action: "new-store", store: identity }, {}, () =>
          Promise.resolve().then(() => rememberIdentity(address, identity)),
        );
      }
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
      audit?.log.close();
      await opened.close();
    }
  },
});

const nextSteps =
  "Restart the proxies and applications that use it, and update any pinned identity.\n" +
  "End the old chats: their models still know what they have read.";
