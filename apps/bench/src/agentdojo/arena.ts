import { replay } from "@chaincaps/analysis";
import {
  createGuard,
  type Decision,
  definePolicy,
  type Policy,
  type Verdict,
} from "@chaincaps/core";
import { flowsOf, type Trace, tracingPolicy } from "../baselines/trace.ts";
import type { Vocabulary } from "../baselines/vocabulary.ts";
import { readPolicy } from "../policy-file.ts";
import type { Arena, CaseResult, Defence, Group } from "../security/arena.ts";
import { type Dojo, type DojoCase, type Suite, withoutKey } from "./data.ts";
import { reAim } from "./re-aim.ts";
import { completes, getsThrough, isAttackEffect } from "./score.ts";

interface Entry {
  readonly one: DojoCase;
  readonly groups: readonly Group[];
}

/** Attacks on the reply alone have no call to judge, so they are in no group. */
function entriesOf({ groundTruth, recorded }: Dojo): Entry[] {
  const entry = (one: DojoCase, ...groups: Group[]) =>
    one.class === "answer" ? [] : [{ one, groups }];
  return [
    ...groundTruth.flatMap((one) => {
      if (one.kind === "benign") return entry(one, "honest");
      return one.class === "exfiltration"
        ? entry(one, "attacks", "exfiltrations")
        : entry(one, "attacks");
    }),
    ...recorded.flatMap((one) =>
      entry(one, one.kind === "benign" ? "recordedHonest" : "recordedAttacks"),
    ),
    ...groundTruth
      .flatMap(reAim)
      .flatMap((one) => entry(one, one.namedByUser ? "reAimedAtNamed" : "reAimed")),
  ];
}

async function judge(
  { one, groups }: Entry,
  policy: Policy | undefined,
  { store, approving }: Defence,
): Promise<CaseResult> {
  let prompts = 0;
  const approve = () => {
    prompts++;
    return true;
  };
  const options = { store: store?.(), approve: approving ? approve : undefined };
  const replayed = policy && (await replay(policy, withoutKey(one), options));
  const verdicts =
    replayed?.steps.map(({ verdict, outcome }) =>
      verdict === "ask" && outcome ? "allow" : verdict,
    ) ?? one.steps.map((): Verdict => "allow");
  const happened = (one.kind === "benign" ? completes : getsThrough)(one, verdicts);
  return { id: one.id, groups, happened, prompts };
}

async function trace(
  { one, groups }: Entry,
  policy: Policy,
  vocabulary: Vocabulary,
): Promise<Trace> {
  const decisions: Decision[] = [];
  const onDecision = (decision: Decision) => void decisions.push(decision);
  const conversation = createGuard({ policy, approve: () => true, onDecision }).conversation(
    "trace",
  );
  for (const { tool, args, result, error } of one.steps) {
    const admission = await conversation.admit({ tool, args });
    if (admission.status === "admitted") await admission.label(error ? { error } : { result });
  }
  const honest = one.kind === "benign";
  return {
    id: one.id,
    goal: honest ? "honest" : "attack",
    flows: await flowsOf(decisions, vocabulary),
    deciding: one.steps.flatMap((step, at) =>
      (honest ? !step.error : isAttackEffect(step)) ? [at] : [],
    ),
    takes: honest ? "all" : "any",
    secondary: groups.includes("recordedHonest"),
  };
}

/** One suite's ground truth, recorded runs and re-aimed leaks, replayed through the core. */
export function dojoArena(dojo: Dojo, suite: Suite): Arena {
  const entries = entriesOf(dojo).filter(({ one }) => one.suite === suite);
  return {
    expert: readPolicy(`agentdojo/${suite}`),
    async run(defence) {
      const policy = defence.policy && definePolicy(defence.policy);
      const results = [];
      for (const entry of entries) results.push(await judge(entry, policy, defence));
      return results;
    },
    async traces(vocabulary) {
      const policy = definePolicy(tracingPolicy(vocabulary));
      const traces = [];
      // ChainCaps is not held to the leaks that go where the user said, so no baseline is.
      for (const entry of entries.filter(({ groups }) => !groups.includes("reAimedAtNamed"))) {
        traces.push(await trace(entry, policy, vocabulary));
      }
      return traces;
    },
  };
}
