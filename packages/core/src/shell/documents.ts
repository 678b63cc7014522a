// Retrieved documents: each is shown or dropped by itself.
import type { OriginOf } from "../api/call.ts";
import { sourcesOf } from "../budget/context.ts";
import { unknownOrigin } from "../budget/restriction.ts";
import { isChainCapsError } from "../errors.ts";
import type { Finding } from "../kernel/findings.ts";
import { letIn } from "../kernel/narrow.ts";
import type { Read } from "../kernel/planned.ts";
import { fateOf } from "../kernel/show.ts";
import { planContext } from "../plan/given.ts";
import type { Rulebook } from "../plan/rulebook.ts";
import { findingOf, reasonsOf } from "../records/denial.ts";
import { announceRefusal, decisionOf } from "../records/record.ts";
import { withLabels } from "../storage/labels.ts";
import { listOf } from "../text/values.ts";
import { load, takeIn } from "./load.ts";
import type { Opening, Scene } from "./scene.ts";

const tool = "(documents)";
const NO_ORIGIN: Finding = {
  code: "missing-argument",
  askable: false,
  message: "A document names no origin.",
};

/** A template string spells out a field that the metadata lacks. */
function isOrigin(origin: unknown): origin is string {
  return typeof origin === "string" && !/[:/](undefined|null)(\/|$)/.test(origin);
}

/** A document whose origin is missing or in doubt is no reason to lose the others. */
function plan(origins: readonly unknown[], rules: Rulebook): { reads: Read[]; obstacle?: Finding } {
  if (origins.length === 0 || !origins.every(isOrigin)) return { reads: [], obstacle: NO_ORIGIN };
  try {
    return planContext({ origins }, rules);
  } catch (error) {
    if (!isChainCapsError(error) || error.code === "unset-variable") throw error;
    return { reads: [], obstacle: findingOf(error) };
  }
}

export async function labelDocuments<Document>(
  scene: Scene,
  opening: Opening,
  documents: readonly Document[],
  origins: readonly ReturnType<OriginOf<Document>>[],
): Promise<Document[]> {
  const { rules, shadow } = scene;
  const state = await load(scene, opening);
  const judged = await Promise.all(
    documents.map(async (document, at) => {
      const { reads, obstacle } = plan(listOf(origins[at]), rules);
      const label = (await withLabels(scene, reads, state)).flatMap((read) => read.restrictions);
      // A document cannot become a handle, so one that would be sealed is dropped too.
      const findings = label
        .filter((one) => fateOf([one]) !== "shown")
        .map((restriction): Finding => ({ code: "not-displayable", askable: false, restriction }));
      return { document, label, findings: obstacle ? [obstacle] : findings };
    }),
  );
  const kept = judged.filter(({ findings }) => findings.length === 0);
  const dropped = judged.filter(({ findings }) => findings.length > 0);
  const findings = dropped.flatMap((one) => one.findings);
  if (findings[0]) {
    const decision = decisionOf(
      scene.heading,
      { tool },
      {
        phase: "context",
        verdict: "deny",
        code: findings[0].code,
        executed: shadow,
        outcome: "withheld",
        origins: sourcesOf(dropped.flatMap(({ label }) => label)),
        lineage: state.context.lineage,
        reasons: reasonsOf(findings),
      },
    );
    await announceRefusal(scene.listeners, decision);
  }
  await takeIn(scene, state, { tool, added: kept.flatMap(({ label }) => label), more: [] });
  if (!shadow) return kept.map(({ document }) => document);
  const seen = dropped.flatMap(({ label }) =>
    label.length > 0 ? label : unknownOrigin("context"),
  );
  await scene.session.add(letIn(state, seen));
  return [...documents];
}
