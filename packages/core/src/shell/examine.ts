import type { Call } from "../api/call.ts";
import { revealTool } from "../api/reveal.ts";
import type { Context } from "../budget/context.ts";
import { distinct, type Restriction } from "../budget/restriction.ts";
import { ChainCapsError } from "../errors.ts";
import { type Finding, verdictOf } from "../kernel/call.ts";
import type { Ledger } from "../kernel/state.ts";
import { type Resolved, resolveManifest } from "../plan/manifest.ts";
import {
  fieldText,
  fillHandles,
  HANDLE_START,
  handleIds,
  handlePattern,
  type SealedValue,
  unseal,
} from "../sealed/handles.ts";
import type { Template } from "../template/parse.ts";
import { isRecord } from "../text/values.ts";
import { assess, type Assessment, failed, findingOf, type Standing } from "./assess.ts";
import type { Scene } from "./scene.ts";

/** A call, judged, with its sealed arguments taken into account. */
export interface Examination extends Assessment {
  /** The arguments for the tool. */
  readonly args: unknown;
  /** The sealed values in them, by id. */
  readonly values: ReadonlyMap<string, SealedValue>;
  readonly carried: readonly Restriction[];
  /** The findings that hold whatever those values contain. The model may learn of no others. */
  readonly open: readonly Finding[];
}

export interface ExamineOptions {
  readonly ledger: Ledger;
  readonly context: Context;
  readonly seal?: boolean | undefined;
  /** Ids of sealed values that feed the call without being in its arguments. */
  readonly alongside?: readonly string[] | undefined;
}

const NO_VALUES: ReadonlyMap<string, SealedValue> = new Map();

export function examined(assessment: Assessment, args: unknown): Examination {
  const { plan, own, inflows, moved, readsStorage, findings } = assessment;
  return {
    plan,
    own,
    inflows,
    moved,
    readsStorage,
    findings,
    args,
    values: NO_VALUES,
    carried: [],
    open: findings,
  };
}

export async function loadValues({ runtime, session }: Scene, ids: readonly string[]) {
  const values = new Map<string, SealedValue>();
  for (const id of new Set(ids)) {
    const value = await unseal(runtime.store, session.id, session.rules, id);
    if (value === undefined) {
      throw new ChainCapsError(
        "unknown-handle",
        "A handle in the arguments is not from this conversation.",
      );
    }
    values.set(id, value);
  }
  return values;
}

export function carriedBy(values: ReadonlyMap<string, SealedValue>): readonly Restriction[] {
  return distinct([...values.values()].flatMap((value) => value.restrictions));
}

/** The call without the templates whose outcome depends on what a handle stands for. */
async function assessOpenly(
  { manifest, args, server }: Resolved,
  standing: Standing,
): Promise<Assessment> {
  const holdsHandle = (template: Template) =>
    template.holes.some((hole) =>
      hole.fields.some(
        ({ from, path }) =>
          from === "args" && isRecord(args) && handleIds(args[path[0] ?? ""]).length > 0,
      ),
    );
  const only = (reads: readonly Template[], writes: readonly Template[]) =>
    assess({ manifest: { ...manifest, reads, writes }, args, server }, standing);
  const plain = (template: Template) => !holdsHandle(template);
  const open = await only(manifest.reads.filter(plain), manifest.writes.filter(plain));
  const findings = [...open.findings];
  // A URL with a handle in its query alone, or a link beside a handle, is still the model's own.
  for (const template of manifest.writes.filter(holdsHandle)) {
    try {
      const { findings: more } = await only([], [template]);
      findings.push(
        ...more.filter(({ write }) => write && !write.region.text.includes(HANDLE_START)),
      );
    } catch {
      // It can be read only once the handle is filled in.
    }
  }
  return { ...open, findings };
}

function examineReveal(
  call: Call,
  values: ReadonlyMap<string, SealedValue>,
  base: Assessment,
): Examination {
  const handle = isRecord(call.args) ? call.args.handle : undefined;
  if (
    typeof handle !== "string" ||
    handle.trim().replace(handlePattern(), "x") !== "x" ||
    values.size !== 1
  ) {
    throw new ChainCapsError(
      "ambiguous-argument",
      "The argument {handle} must be one handle, with its brackets.",
    );
  }
  const carried = carriedBy(values);
  const findings = carried
    .filter((restriction) => !restriction.budget.displayable)
    .map((restriction): Finding => ({
      code: "not-displayable",
      askable: false,
      restriction,
      through: "sealed",
    }));
  const fill = (id: string, path: string) =>
    fieldText(values.get(id) ?? { text: "" }, path) ?? "(no such field)";
  const args = findings.length > 0 ? call.args : fillHandles({ handle: handle.trim() }, fill);
  return { ...base, findings, open: findings, args, values, carried };
}

function filledText(value: SealedValue | undefined, path: string): string {
  if (value?.failed)
    throw new ChainCapsError("missing-argument", "A handle stands for an error, not for data.");
  const text = value && fieldText(value, path);
  if (text === undefined)
    throw new ChainCapsError("missing-argument", "A sealed value has no such field.");
  return text;
}

async function examineSealed(
  scene: Scene,
  call: Call,
  ids: readonly string[],
  plain: Standing,
): Promise<Examination> {
  const values = await loadValues(scene, ids);
  const carried = carriedBy(values);
  const standing = { ...plain, carried };
  const open = await assessOpenly(resolveManifest(call, plain.rules), standing);
  if (call.tool === revealTool.name) return examineReveal(call, values, open);
  const rest = { values, carried, open: open.findings };
  if (verdictOf(open.findings) === "deny") return { ...open, ...rest, args: call.args };
  try {
    const args = fillHandles(call.args, (id, path) => filledText(values.get(id), path));
    const full = await assess(resolveManifest({ ...call, args }, plain.rules), standing, true);
    const findings =
      verdictOf(full.findings) === "allow" ? [...open.findings, ...full.findings] : full.findings;
    return { ...full, ...rest, findings, args };
  } catch (error) {
    return { ...open, ...failed(findingOf(error)), ...rest, plan: open.plan, args: call.args };
  }
}

/** Judges a call without changing anything. Throws if it cannot be understood. */
export function examine(
  scene: Scene,
  call: Call,
  options: ExamineOptions,
): Examination | Promise<Examination> {
  const { runtime, session } = scene;
  const { ledger, context, seal = false, alongside } = options;
  const standing: Standing = { runtime, rules: session.rules, ledger, context, carried: [], seal };
  const ids = handleIds(call.args, 0, alongside ? [...alongside] : []);
  if (ids.length > 0) return examineSealed(scene, call, ids, standing);
  const assessment = assess(resolveManifest(call, session.rules), standing);
  if (assessment instanceof Promise) return assessment.then((done) => examined(done, call.args));
  return call.tool === revealTool.name
    ? examineReveal(call, NO_VALUES, assessment)
    : examined(assessment, call.args);
}
