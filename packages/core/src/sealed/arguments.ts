// Calls whose arguments hold handles.
import { distinct, type Restriction } from "../budget/restriction.ts";
import { ChainCapsError } from "../errors.ts";
import type { Write } from "../kernel/planned.ts";
import { type Circumstances, type Plan, planCall, type Planner, writesOf } from "../plan/call.ts";
import type { Resolved } from "../plan/manifest.ts";
import { type Clause, fieldsOf } from "../policy/specs.ts";
import { HANDLE_START } from "../template/hole.ts";
import { OTHER_ARGUMENTS } from "../template/parse.ts";
import { isRecord } from "../text/values.ts";
import { fieldText, fillHandles, handleIds, handlePattern } from "./handles.ts";
import type { SealedValues } from "./values.ts";

export function carriedBy(values: SealedValues): readonly Restriction[] {
  if (values.size === 0) return [];
  return distinct([...values.values()].flatMap((value) => value.restrictions));
}

/** The arguments for a tool. Throws if a handle stands for no data. */
export function filledIn(args: unknown, values: SealedValues): unknown {
  return fillHandles(args, (id, path) => {
    const value = values.get(id);
    if (value?.failed)
      throw new ChainCapsError("missing-argument", "A handle stands for an error, not for data.");
    const text = value && fieldText(value, path);
    if (text === undefined)
      throw new ChainCapsError("missing-argument", "A sealed value has no such field.");
    return text;
  });
}

/** The same for a call that has run, or that only shows the value: an error is text like any other. */
export function filledInLoosely<T>(args: T, values: SealedValues): T {
  return fillHandles(
    args,
    (id, path) => fieldText(values.get(id) ?? { text: "" }, path) ?? "(no such field)",
  );
}

/** The arguments for the reveal tool, which hands them back. */
export function revealed(args: unknown, values: SealedValues): { handle: string } {
  const handle = isRecord(args) && typeof args.handle === "string" ? args.handle.trim() : "";
  if (values.size !== 1 || handle.match(handlePattern())?.[0] !== handle) {
    const message = "The argument {handle} must be one handle, with its brackets.";
    throw new ChainCapsError("ambiguous-argument", message);
  }
  return filledInLoosely({ handle }, values);
}

/**
 * The plan without whatever depends on what a handle stands for. The model may hear what is wrong
 * with this one, since it wrote all of it.
 */
export function planOpenly(resolved: Resolved, given: Circumstances, planner: Planner): Plan {
  const { manifest, args } = resolved;
  const holdsHandle = (clause: Clause) =>
    fieldsOf({ ...clause, when: [] }).some(
      ({ from, path: [name = ""] }) =>
        from === "args" &&
        isRecord(args) &&
        handleIds(name === OTHER_ARGUMENTS ? args : args[name]).length > 0,
    );
  const reads = manifest.reads.filter((template) => !holdsHandle(template));
  const writes = manifest.writes.filter((template) => !holdsHandle(template));
  const labels = manifest.labels?.filter((template) => !holdsHandle(template));
  const open = { ...manifest, reads, writes, labels };
  const plan = planCall({ ...resolved, manifest: open }, given, planner);
  // A URL with a handle in its query alone, or a link beside a handle, is still the model's own.
  const partlyOpen = manifest.writes.filter(holdsHandle).flatMap((template): Write[] => {
    try {
      const all = writesOf(template, resolved, [], planner.rules);
      return all.filter(({ region }) => !region.text.includes(HANDLE_START));
    } catch {
      // It can be read only once the handle is filled in.
      return [];
    }
  });
  return { ...plan, writes: [...plan.writes, ...partlyOpen] };
}
