import { readFileSync } from "node:fs";
import { defineCommand } from "../command.ts";
import { print } from "../output.ts";

export const command = defineCommand({
  usage: "",
  description:
    'Save it beside a policy whose first line is "# yaml-language-server: $schema=policy.schema.json".',
  options: {},
  examples: ["chaincaps schema > policy.schema.json"],
  run() {
    const file = new URL(import.meta.resolve("@chaincaps/analysis/policy.schema.json"));
    print(readFileSync(file, "utf8").trimEnd());
    return 0;
  },
});
