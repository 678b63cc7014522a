import { preparsePolicySet, statefulIsAuthorized } from "@cedar-policy/cedar-wasm/nodejs";
import { type Call, type Conversation, createGuard, type ManifestInput } from "@chaincaps/core";
import { cpuTime, interleave, ratioOf, type Row, rowOf } from "./measure.ts";

const BATCH = 1000;

/** Each kind of tool writes to one kind of place. One destination in four is outside the budget. */
const kinds = [
  {
    kind: "email",
    allowed: "*@corp.example",
    like: "*@corp.example",
    to: (n: number, out: boolean) => `user${n}@${out ? "evil" : "corp"}.example`,
  },
  {
    kind: "url",
    allowed: "https://api.corp.example",
    like: "https://api.corp.example/*",
    to: (n: number, out: boolean) =>
      `https://api.${out ? "evil" : "corp"}.example/v1/items/${n}?page=2`,
  },
  {
    kind: "repo",
    allowed: "acme/*",
    like: "acme/*",
    to: (n: number, out: boolean) => `${out ? "evil" : "acme"}/project-${n}`,
  },
  {
    kind: "channel",
    allowed: "team-*",
    like: "team-*",
    to: (n: number, out: boolean) => `${out ? "public" : "team"}-${n}`,
  },
] as const;

function kindOf(tool: number) {
  return kinds[tool % kinds.length] ?? kinds[0];
}

/** As many tools as source rules. Every tool writes, and `read` and `sync` read a source. */
export function sizedGuard(size: number) {
  const range = Array.from({ length: size }, (_, at) => at);
  const tools: Record<string, ManifestInput> = {
    ...Object.fromEntries(range.map((at) => [`tool${at}`, { writes: `${kindOf(at).kind}:{to}` }])),
    read: { reads: "doc:{name}" },
  };
  const budgets = {
    internal: ["display", ...kinds.map(({ kind, allowed }) => `${kind}:${allowed}`)],
  };
  const sources = Object.fromEntries(range.map((at) => [`doc:folder${at}/**`, "internal"]));
  return createGuard({ policy: { version: 1, budgets, sources, tools } });
}

export function readCall(folder: number, file: number): Call {
  return { tool: "read", args: { name: `folder${folder}/file${file}` } };
}

function writeCall(n: number, size: number): Call<{ to: string; body: string }> {
  const tool = (n * 7919) % size;
  return {
    tool: `tool${tool}`,
    args: { to: kindOf(tool).to(n, Math.floor(n / 4) % 4 === 0), body: `Message ${n}` },
  };
}

const nothing = () => "ok";

async function againstCedar(rounds: number): Promise<Row> {
  const size = 20;
  const conversation = sizedGuard(size).conversation("bench");
  await conversation.run(readCall(0, 0), nothing);
  const permits = Array.from(
    { length: size },
    (_, at) =>
      `permit(principal, action == Action::"tool${at}", resource) when { context.to like "${kindOf(at).like}" };`,
  );
  if (preparsePolicySet("bench", { staticPolicies: permits.join("\n") }).type !== "success")
    throw new Error("Cedar refused its policies.");
  const cedarAllows = ({ tool, args }: ReturnType<typeof writeCall>) => {
    const entity = { type: "Agent", id: "a" };
    const action = { type: "Action", id: tool };
    const answer = statefulIsAuthorized({
      principal: entity,
      action,
      resource: entity,
      context: { to: args.to },
      preparsedPolicySetId: "bench",
      entities: [],
    });
    return answer.type === "success" && answer.response.decision === "allow";
  };

  // Every decision gets a destination that neither has seen before.
  let next = 0;
  const fresh = () => Array.from({ length: BATCH }, () => writeCall(next++, size));
  for (const call of fresh()) {
    if (((await conversation.admit(call)).status === "admitted") !== cedarAllows(call))
      throw new Error("The two disagree.");
  }
  const timed = (decide: (calls: ReturnType<typeof fresh>) => unknown) => async () => {
    const calls = fresh();
    const start = cpuTime();
    await decide(calls);
    return cpuTime() - start;
  };
  const ours = timed(async (calls) => {
    for (const call of calls) await conversation.admit(call);
  });
  const [a, b] = await interleave([ours, timed((calls) => calls.map(cedarAllows))], rounds, 50);
  return rowOf(
    { work: "One decision in memory, 20 tools", reference: "cedar-wasm, preparsed" },
    ratioOf(a, b),
    BATCH,
  );
}

/** Whole calls: reads of `reads` in turn, and writes. */
function mixedCalls(conversation: Conversation, size: number, reads: readonly Call[]) {
  let next = 0;
  return async () => {
    const start = cpuTime();
    for (const end = next + BATCH; next < end; next++) {
      const read = next % 2 === 0 ? reads[(next / 2) % reads.length] : undefined;
      await conversation.run(read ?? writeCall(next >> 1, size), nothing);
    }
    return cpuTime() - start;
  };
}

async function afterHistory(calls: number, origins: number) {
  const conversation = sizedGuard(20).conversation("bench");
  const reads = Array.from({ length: origins }, (_, at) => readCall(at % 10, at));
  for (let n = 0; n < calls; n++)
    await conversation.run({ ...(reads[n % origins] ?? readCall(0, 0)), id: `call-${n}` }, nothing);
  return mixedCalls(conversation, 20, reads);
}

function underPolicy(size: number) {
  const reads = Array.from({ length: 10 }, (_, at) => readCall((at * 499) % size, at));
  return mixedCalls(sizedGuard(size).conversation("bench"), size, reads);
}

export async function decisionRows(rounds: number): Promise<Row[]> {
  const cedar = await againstCedar(rounds);
  const [long, short] = await interleave(
    [await afterHistory(100_000, 10_000), await afterHistory(10, 10)],
    rounds,
    25,
  );
  const [large, small] = await interleave([underPolicy(5000), underPolicy(20)], rounds, 25);
  return [
    cedar,
    rowOf(
      {
        work: "A call after 100,000 calls and 10,000 origins",
        reference: "the same after 10",
      },
      ratioOf(long, short),
      BATCH,
    ),
    rowOf(
      {
        work: "A call under 5,000 tools and 5,000 sources",
        reference: "the same under 20",
      },
      ratioOf(large, small),
      BATCH,
    ),
  ];
}
