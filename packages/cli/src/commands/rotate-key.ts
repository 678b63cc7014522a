import { defineCommand, UsageError } from "../command.ts";
import { withState } from "../open-guard.ts";
import { auditOptions, jsonOption, storeOption } from "../options.ts";
import { count, print, printJson, warn } from "../output.ts";
import { storeKeyPath } from "../store-key.ts";

export const command = defineCommand({
  usage: "--store-key FILE [--offline] [--json]",
  description:
    "Put the new key on the file's first line, and restart all that uses the store. Then run this,\n" +
    "and take the old key out. Exits with 1 if something is left in the clear.",
  options: {
    offline: {
      type: "boolean",
      help: "All guards on this store are stopped, so conversations' facts can be rewritten too",
    },
    ...storeOption,
    ...auditOptions,
    ...jsonOption,
  },
  examples: [
    "chaincaps rotate-key --store-key ~/.config/chaincaps/store.key",
    "chaincaps rotate-key --store-key ~/.config/chaincaps/store.key --offline",
  ],
  run(values) {
    if (!storeKeyPath(values))
      throw new UsageError("name the keys' file with --store-key or CHAINCAPS_STORE_KEY_FILE.");
    return withState(values, async (guard) => {
      const rotation = await guard.rotateKeys({ offline: values.offline });
      const { keyId, records, conversations, unencrypted } = rotation;
      const facts = values.offline
        ? ` and the facts of ${count(conversations, "conversation")}`
        : "";
      if (values.json) printJson(rotation);
      else
        print(
          `Encrypted ${count(records, "record")}${facts}. The store needs only the first key, ${keyId}.`,
        );
      if (unencrypted.length === 0) return 0;
      warn(
        `facts from before the first key, such as users' messages, are still in the clear in ${count(unencrypted.length, "conversation")}. ` +
          "Stop all that uses the store, and run this again with --offline.",
      );
      return 1;
    });
  },
});
