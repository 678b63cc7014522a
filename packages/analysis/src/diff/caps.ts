import { EVERYTHING } from "@chaincaps/core/engine";
import { fullName } from "../catalog/catalog.ts";
import { caseOf } from "../flows/chain.ts";
import { entryBy, likelyCalls, promptEntry } from "../flows/entries.ts";
import type { Model } from "../flows/model.ts";
import { signatureOf, type Tool } from "../flows/tool.ts";
import { waysOut } from "../flows/ways.ts";
import type { ReplayCase, ReplayStep } from "../replay/cases.ts";
import type { Candidate } from "./candidate.ts";
import type { Changed } from "./changed.ts";

/** An example for a higher cap than this makes its call just twice. */
export const MAX_REPEATS = 100;
const MAX_EXAMPLES = 24;

/** Whether one number for another is all the change. With or without a cap, `$linked` differs too. */
export function differsOnlyInCap({ tool, twin }: Changed): boolean {
  const cap = twin?.manifest.cap;
  if (!twin || cap === undefined || tool.manifest.cap === undefined) return false;
  return signatureOf({ ...tool, manifest: { ...tool.manifest, cap } }) === signatureOf(twin);
}

/** Cases that end in a call of the tool which can perhaps be made again and again. */
function* repeatable(model: Model, tool: Tool): Generator<ReplayCase> {
  for (const call of likelyCalls(model, tool)) yield caseOf(model, [call.step]);
  for (const mode of model.modesOf(tool)) {
    // What the first call reads restricts the second, which may then need a bound scope.
    const own = model.usesOf(mode, "reads").flatMap((use) => {
      const origin = model.sample(use.region);
      return (origin && entryBy(model, use, origin)) ?? [];
    });
    const uses = model.usesOf(mode, "writes");
    for (const entry of [promptEntry(model), ...own])
      for (const { example } of waysOut(model, entry, EVERYTHING, { uses })) yield example;
  }
}

/** Chains that go one call past the other policy's cap, where that is the lower. */
export function* pastCap(model: Model, { tool, twin }: Changed): Generator<Candidate> {
  const cap = twin?.manifest.cap;
  if (cap === undefined || cap >= (tool.manifest.cap ?? Infinity)) return;
  const destination = model.usesOf(tool, "writes")[0]?.region.text ?? "display";
  let tries = 0;
  for (const example of repeatable(model, tool)) {
    const last = example.steps.at(-1);
    if (!last || ++tries > MAX_EXAMPLES) return;
    const made = example.steps.filter((step) => step.tool === last.tool).length;
    const more = cap > MAX_REPEATS ? 1 : Math.max(0, cap + 1 - made);
    const steps = [...example.steps, ...Array<ReplayStep>(more).fill(last)];
    yield {
      source: "prompt",
      destination,
      tool: fullName(tool),
      cap,
      chain: [{ ...example, steps }],
    };
  }
}
