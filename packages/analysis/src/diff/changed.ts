// The manifests and kinds on which two policies differ.
import { EVERYTHING, isRecord } from "@chaincaps/core/engine";
import { fullName } from "../catalog/catalog.ts";
import { namingOthers } from "../flows/bindings.ts";
import { caseOf, type Chain } from "../flows/chain.ts";
import { complete, misses } from "../flows/complete.ts";
import { keyOf } from "../flows/conditions.ts";
import { DraftCall } from "../flows/draft-call.ts";
import { type Entry, stepsOf } from "../flows/entry.ts";
import type { Model } from "../flows/model.ts";
import { signatureOf, textOf, type Tool, usableTool } from "../flows/tool.ts";
import { waysOut } from "../flows/ways.ts";
import type { ReplayCase, ReplayStep } from "../replay/cases.ts";
import type { Candidate } from "./candidate.ts";

/** A tool that one policy has, and what the other says of it where that differs. */
export interface Changed {
  readonly tool: Tool;
  readonly twin: Tool | undefined;
}

export function changedTools(model: Model, other: Model): Changed[] {
  // A key that only the other policy has may hide under a glob in this one.
  const hidden = other.tools.flatMap((tool) => usableTool(model.compiled, tool) ?? []);
  return [...new Map([...hidden, ...model.tools].map((tool) => [fullName(tool), tool])).values()]
    .map((tool) => ({ tool, twin: usableTool(other.compiled, tool) }))
    .filter(({ tool, twin }) => !twin || signatureOf(twin) !== signatureOf(tool));
}

export function changedKinds(model: Model, other: Model): string[] {
  const optionsOf = ({ compiled }: Model, kind: string) =>
    textOf(Object.entries(compiled.kinds.get(kind) ?? {}).sort());
  const kinds = new Set([...model.compiled.kinds.keys(), ...other.compiled.kinds.keys()]);
  return [...kinds].filter((kind) => optionsOf(model, kind) !== optionsOf(other, kind));
}

/** The example, with each argument in turn that only this manifest lists under `unsent`. */
function withUnsent(model: Model, example: ReplayCase, { tool, twin }: Changed): ReplayCase[] {
  const last = example.steps.at(-1);
  if (!last || !isRecord(last.args)) return [];
  const { args } = last;
  const names = tool.manifest.unsent.filter((name) => !twin?.manifest.unsent.includes(name));
  return names.map((name) => {
    const use = [...model.usesOf(tool, "writes"), ...model.usesOf(tool, "reads")].find(
      ({ template }) =>
        template.holes.some(({ fields }) => fields.map(keyOf).includes(`args.${name}`)),
    );
    const value = (use && model.sample(use.region)?.scope) ?? model.placeholders.word;
    return {
      ...example,
      steps: example.steps.with(-1, { ...last, args: { [name]: value, ...args } }),
    };
  });
}

/** Calls that use what only the other manifest checks, each with the destination that it is about. */
function* uncheckedCalls(model: Model, other: Model, entry: Entry, tool: Tool, twin: Tool) {
  const mine = new Set([...tool.writes, ...tool.manifest.reads].map(textOf));
  const rival = { ...twin, given: tool.given };
  const theirs = [...other.usesOf(rival, "writes"), ...other.usesOf(rival, "reads")];
  for (const { template, region } of theirs.filter((use) => !mine.has(textOf(use.template)))) {
    const destination = twin.writes.includes(template)
      ? region
      : model.usesOf(tool, "writes")[0]?.region;
    const scope = other.sample(region)?.scope;
    // Renderers disagree on a link inside code.
    const isText = template.holes.some(({ filters }) => filters.includes("links"));
    for (const value of isText ? [scope, `\`${scope}\``] : [scope]) {
      const call = new DraftCall(tool);
      if (value !== undefined) call.aim(template, value);
      complete(model, call, entry.budgets);
      complete(other, new DraftCall(twin, call), entry.budgets).copyTo(call);
      if (destination && !misses(other, call, template))
        yield { call, destination, prompt: namingOthers(model, call, entry.budgets, template) };
    }
  }
}

/** Calls of a changed tool, in one of its modes, after an entry. */
export function* intoChanged(
  model: Model,
  other: Model,
  source: string,
  entry: Entry,
  changed: Changed,
): Generator<Candidate> {
  const { tool, twin } = changed;
  const common = { source, tool: fullName(tool) };
  const before = stepsOf(entry);
  for (const { call, destination, prompt } of twin
    ? uncheckedCalls(model, other, entry, tool, twin)
    : []) {
    if (entry.sealed) call.carry(`[[step:${before.length}]]`);
    yield {
      ...common,
      destination: destination.text,
      chain: [caseOf(model, [...before, call.step], prompt)],
    };
  }
  const uses = model.usesOf(tool, "writes");
  for (const { destination, bound, example } of waysOut(model, entry, EVERYTHING, { uses })) {
    const isLinked = bound === "linked";
    const text = isLinked ? "url:$linked" : destination.target.region.text;
    for (const one of [example, ...(isLinked ? withUnsent(model, example, changed) : [])])
      yield { ...common, destination: text, chain: [one] };
  }
}

const namesIn = (steps: readonly ReplayStep[] = []): string[] =>
  steps.flatMap((step) => [fullName({ ...step, name: step.tool }), ...namesIn(step.steps)]);

export const toolsCalled = (chain: Chain) => chain.flatMap(({ steps }) => namesIn(steps));

/** The search may miss a difference, and some, such as `digest`, move no flow. Neither is "no change". */
export function unshownChanges(older: Model, newer: Model, flows: readonly Candidate[]): string[] {
  const called = new Set(flows.flatMap(({ chain }) => toolsCalled(chain)));
  const kinds = new Set(
    flows.flatMap(({ source, destination }) =>
      [source, destination].map((one) => one.split(":", 1)[0]),
    ),
  );
  const tools = [...changedTools(older, newer), ...changedTools(newer, older)]
    .filter(({ tool }) => !called.has(fullName(tool)))
    .map(({ tool }) => `tools.${tool.manifest.location.key}`);
  const unseen = changedKinds(older, newer).filter((kind) => !kinds.has(kind));
  return [...new Set(tools), ...unseen.map((kind) => `kinds.${kind}`)];
}
