import type { Write } from "../kernel/call.ts";
import { canonicalise } from "../names/canonical.ts";
import { andBeneath } from "../names/directory.ts";
import type { Region } from "../scope/region.ts";
import { expand, type Named } from "../template/expand.ts";
import { type Inputs, NO_RESULT } from "../template/hole.ts";
import type { Choice } from "../template/lookup.ts";
import type { Template } from "../template/parse.ts";
import { isFolder, pathWrite } from "./folders.ts";
import type { Resolved } from "./manifest.ts";
import type { Rulebook } from "./rulebook.ts";

/** One origin that a call reads. */
export interface Read {
  readonly target: Named;
  readonly readers: readonly Region[];
  /** Its template uses the result. Before there is one, it is a guess at the whole region. */
  readonly fromResult: boolean;
  /** The call also writes, so whatever lies beneath this origin may go with it. */
  readonly moves?: boolean;
}

/** What a call reads and writes. */
export interface Plan extends Resolved {
  readonly reads: readonly Read[];
  readonly writes: readonly Write[];
}

const NOBODY: readonly Region[] = [];

/** The destinations that `readers` or `vouches` templates name for certain. */
export function certainRegions(
  templates: readonly Template[],
  inputs: Inputs,
  rules: Rulebook,
  { choice, lists = Infinity }: { choice?: Choice | undefined; lists?: number } = {},
): Region[] {
  return templates.flatMap((template) => {
    try {
      const named = expand(template, inputs, rules, choice);
      return named.filter((one) => !one.guessed && one.lists <= lists).map((one) => one.region);
    } catch {
      return [];
    }
  });
}

/** What a call reads, given one item of its result or none yet. */
export function readsOf(
  { manifest, args }: Resolved,
  rules: Rulebook,
  result: unknown = NO_RESULT,
): Read[] {
  const inputs = { args, vars: rules.vars, result, declared: manifest.argumentNames };
  const reads: Read[] = [];
  for (const template of manifest.reads) {
    for (const named of expand(template, inputs, rules)) {
      // A folder that is moved, copied or attached goes with all that is in it.
      const target =
        manifest.writes.length > 0 && isFolder(named, rules) ? andBeneath(named) : named;
      // Readers found through two lists belong to several items, and one's are not another's.
      const readers =
        manifest.readers.length === 0
          ? NOBODY
          : certainRegions(manifest.readers, inputs, rules, { choice: named.choice, lists: 1 });
      reads.push({
        target,
        readers,
        fromResult: template.usesResult,
        moves: manifest.writes.length > 0,
      });
    }
  }
  return reads;
}

function serverWrite(server: string | undefined, rules: Rulebook): Write[] {
  if (server === undefined || rules.policy.servers.get(server)?.remote !== true) return [];
  const rest = { written: server, choice: undefined, lists: 0, guessed: false, isOwnServer: true };
  return canonicalise("server", server, rules).map((target) => ({ ...target, ...rest }));
}

/** Expands a manifest. Throws a denial if the arguments do not fit it. */
export function planOf(resolved: Resolved, rules: Rulebook): Plan {
  const { manifest, args, server } = resolved;
  const reads = readsOf(resolved, rules);
  const inputs = { args, vars: rules.vars, declared: manifest.argumentNames };
  const writes = serverWrite(server, rules);
  for (const template of manifest.writes) {
    for (const named of expand(template, inputs, rules)) {
      const isPath = named.region.kind === "file" && named.region.isSingle;
      writes.push(
        isPath
          ? pathWrite(
              named,
              reads.map(({ target }) => target),
              rules,
            )
          : named,
      );
    }
  }
  return { manifest, args, server, reads, writes };
}
