import { verifyAuditLog } from "@chaincaps/audit";
import { visible } from "@chaincaps/core";
import type { ExitCode } from "../command.ts";
import { count, print, printJson, style } from "../output.ts";

/** Verifies each file by itself. A head may be in any of them, as logs are rotated. */
export function verifyLogs(
  files: string[],
  options: { head: string[]; json: boolean; key: string | undefined },
): ExitCode {
  const heads = options.head.map((head) => head.toLowerCase());
  const results = files.map((file) => ({
    file,
    ...verifyAuditLog(file, { heads, key: options.key }),
  }));
  const missingHeads = heads.filter((head) =>
    results.every((result) => result.missingHeads.includes(head)),
  );
  const intact = missingHeads.length === 0 && results.every(({ problems }) => !problems.length);

  if (options.json) {
    const logs = results.map(({ intact, missingHeads, ...log }) => log);
    printJson({ intact, missingHeads, logs });
    return intact ? 0 : 1;
  }
  for (const { file, records, chains, problems } of results) {
    print(`${visible(file)}: ${count(records, "record")} in ${count(chains.length, "chain")}`);
    for (const { id, length, head } of chains) {
      print(visible(`  chain ${id}  head ${head}  ${count(length, "record")}`));
    }
    for (const { line, message } of problems) print(visible(`${file}:${line}: ${message}`));
  }
  for (const head of missingHeads) {
    print(`No record has the hash ${visible(head)}: the log was cut off or made anew.`);
  }
  if (results.some(({ needsKey }) => needsKey)) {
    print(style("red", "The log was not verified. Give its key with --audit-key FILE."));
    return 1;
  }
  if (intact) {
    const unseen = options.key
      ? "Only"
      : "No key was given, so anyone could have rewritten it. Only";
    print(`${unseen} --head, with a head from an earlier check, shows an end that was cut off.`);
  }
  print(intact ? style("green", "Every chain is intact.") : style("red", "The log is not intact."));
  return intact ? 0 : 1;
}
