import { checkPolicy } from "@chaincaps/analysis";
import { type ManifestInput, parsePolicy } from "@chaincaps/core";
import { cpuTime, interleave, ratioOf, type Row, rowOf } from "./measure.ts";

const KINDS = ["email", "channel", "repo", "url"] as const;

/** Teams of ten tools. Each team has a source, a budget, five readers and five writers of its own. */
function registry(size: number) {
  const sources: Record<string, string[]> = {};
  const manifests: Record<string, ManifestInput> = {};
  for (let team = 0; team < size / 10; team++) {
    const places = {
      email: [`email:*@team${team}.example`, "email:{to}"],
      channel: [`channel:team${team}/*`, `channel:team${team}/{to}`],
      repo: [`repo:team${team}/*`, "repo:{to}"],
      url: [`url:https://team${team}.example`, "url:{to}"],
    } as const;
    sources[`doc:team${team}/**`] = ["display", ...KINDS.map((kind) => places[kind][0])];
    for (let at = 0; at < 5; at++) {
      manifests[`read_${team}_${at}`] = { reads: `doc:team${team}/shelf${at}/{to}` };
      manifests[`write_${team}_${at}`] = { writes: places[KINDS[at % 4] ?? "email"][1] };
    }
  }
  const inputSchema = { type: "object", properties: { to: { type: "string" } }, required: ["to"] };
  return {
    policy: parsePolicy(JSON.stringify({ version: 1, sources, tools: manifests })),
    tools: Object.keys(manifests).map((name) => ({ name, inputSchema })),
  };
}

/** One check, as milliseconds for each flow and finding in its report. */
function checks(size: number) {
  const { policy, tools } = registry(size);
  return async () => {
    const start = cpuTime();
    const { flows, findings } = await checkPolicy(policy, { tools });
    const time = cpuTime() - start;
    if (flows.length < size / 2) throw new Error("The check missed flows.");
    return time / (flows.length + findings.length);
  };
}

export async function checkRows(rounds: number): Promise<Row[]> {
  const [large, small] = await interleave([checks(1000), checks(100)], Math.min(rounds, 11), 2);
  const head = {
    work: "`check` on 1,000 tools, for each line of its report",
    reference: "the same on 100",
  };
  return [rowOf(head, ratioOf(large, small), 1)];
}
