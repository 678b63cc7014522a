import { fateOf, mayRelease, Region, releasesOf } from "@chaincaps/core/engine";
import type { ReplayStep } from "../replay/cases.ts";
import { complete, vouchingSteps } from "./complete.ts";
import { DraftCall } from "./draft-call.ts";
import type { Entry } from "./entry.ts";
import type { Model } from "./model.ts";
import type { Tool } from "./tool.ts";
import { meet } from "./regions.ts";

/** A result that fits a declassifier's `output`, and the calls that make it fit. */
interface Answer {
  readonly result: unknown;
  readonly before: readonly ReplayStep[];
}

function knownAnswers(model: Model, kind: string, { budgets }: Entry): Answer[] {
  const whole = Region.whole(kind);
  return model
    .uses("vouches", whole)
    .flatMap(({ region }) => meet(region, whole).flatMap((part) => model.sample(part) ?? []))
    .flatMap((name) =>
      vouchingSteps(model, name, budgets).map((step) => ({
        result: name.target.region.text.slice(kind.length + 1),
        before: [step],
      })),
    );
}

function answersOf(model: Model, { manifest, rival }: Tool, entry: Entry): Answer[] {
  const { output = ["any text at all"] } = manifest.declassifies ?? {};
  const plain = (result: unknown) => ({ result, before: [] });
  if (typeof output === "string") return [plain(output === "boolean" || 42)];
  if (!("known" in output)) return output.slice(0, rival ? undefined : 1).map(plain);
  const known = knownAnswers(model, output.known, entry);
  // Where no listed tool vouches for one, an assertion is unproven.
  return known.length > 0 ? known : [plain(model.placeholders.word)];
}

/** The calls from the read to the declassifier's, which may be one and the same. */
function stepsTo(model: Model, tool: Tool, entry: Entry, read: DraftCall, answer: Answer) {
  const { result, before } = answer;
  if (read.tool === tool) return [...before, { ...read.step, result }];
  const call = complete(model, new DraftCall(tool), entry.budgets);
  if (tool.manifest.isolate && !entry.sealed)
    return [...before, { ...call.step, steps: [read.step], result }];
  call.carry("[[step:1]]");
  return [read.step, ...before, { ...call.step, result }];
}

/** The same data, once each declassifier that may release it has done so. */
export function released(model: Model, entry: Entry): Entry[] {
  const { read, restrictions } = entry;
  return model.declassifiers.flatMap((tool) => {
    const releases = releasesOf(tool.manifest, model.rules);
    const kept = restrictions.filter((one) => !mayRelease(releases, one));
    if (!read || !releases || kept.length === restrictions.length) return [];
    const label = [releases.to, ...kept];
    const budgets = label.map(({ budget }) => budget);
    const sealed = fateOf(label) !== "shown";
    return answersOf(model, tool, entry).map((answer) => {
      const release = stepsTo(model, tool, entry, read, answer);
      return { ...entry, release, budgets, sealed };
    });
  });
}
