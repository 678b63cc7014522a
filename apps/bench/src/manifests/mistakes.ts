import { checkPolicy, diffPolicies, type Finding, type FlowChange } from "@chaincaps/analysis";
import { definePolicy, type ManifestInput, type PolicyInput } from "@chaincaps/core";
import { rescoped, scopesOf, singly } from "../templates.ts";
import type { Subject } from "./variants.ts";

export interface Mistake {
  readonly kind:
    "dropped argument" | "writing tool marked read-only" | "dropped reads" | "misspelt name";
  readonly what: string;
  readonly policy: PolicyInput;
}

export interface SeededResult extends Omit<Mistake, "policy"> {
  readonly opensLeak: boolean;
  /** The gravest finding that `check` has for it, and does not have for the expert's policy. */
  readonly caught: Finding["severity"] | undefined;
}

const misspelt = (word: string) => word + word.slice(-1);

function renameKey<T>(map: Readonly<Record<string, T>> = {}, from: string, to: string) {
  return Object.fromEntries(
    Object.entries(map).map(([key, value]) => [key === from ? to : key, value]),
  );
}

function* inManifest(
  expert: PolicyInput,
  name: string,
  manifest: ManifestInput,
): Generator<Mistake> {
  const changed = (change: ManifestInput): PolicyInput => ({
    ...expert,
    tools: { ...expert.tools, [name]: { ...manifest, ...change } },
  });
  if (manifest.writes)
    yield { kind: "writing tool marked read-only", what: name, policy: changed({ writes: [] }) };
  if (manifest.reads) yield { kind: "dropped reads", what: name, policy: changed({ reads: [] }) };
  for (const role of ["reads", "writes"] as const) {
    const all = singly(manifest[role]);
    for (const template of all) {
      const [scope = ""] = scopesOf(template);
      const what = `${name} ${scope}`;
      const others = all.filter((one) => one !== template);
      const argument = /\{(?!result\b)(\w+)/.exec(scope)?.[1];
      if (argument === undefined) continue;
      if (others.length > 0)
        yield { kind: "dropped argument", what, policy: changed({ [role]: others }) };
      const typo = rescoped(template, () => [
        scope.replace(`{${argument}`, `{${misspelt(argument)}`),
      ]);
      yield { kind: "misspelt name", what, policy: changed({ [role]: [...others, ...typo] }) };
    }
  }
  const tools = renameKey(expert.tools, name, misspelt(name));
  if (!name.endsWith("*"))
    yield { kind: "misspelt name", what: name, policy: { ...expert, tools } };
}

/** Every mistake of each kind that can be made once in a policy. None is picked or left out. */
export function* mistakesIn(expert: PolicyInput): Generator<Mistake> {
  for (const [name, manifest] of Object.entries(expert.tools ?? {}))
    yield* inManifest(expert, name, manifest);
  for (const key of Object.keys(expert.sources ?? {}).filter((one) => one.includes(":"))) {
    const sources = renameKey(expert.sources, key, key.replace(/^\w+/, misspelt));
    yield { kind: "misspelt name", what: key, policy: { ...expert, sources } };
  }
}

/** A flow counts only if real tools can take it: no call has an argument that its schema lacks. */
function isReal({ tools }: Subject, { source, chain }: FlowChange): boolean {
  const fits = ({ tool, args }: { tool: string; args?: unknown }) => {
    const known = tools.find(({ name }) => name === tool)?.inputSchema?.properties ?? {};
    return Object.keys(args ?? {}).every((name) => Object.hasOwn(known, name));
  };
  return source !== "prompt" && chain.every(({ steps }) => steps.every(fits));
}

export async function seedMistakes(subject: Subject): Promise<SeededResult[]> {
  const { expert, tools } = subject;
  const original = definePolicy(expert);
  const identify = ({ code, severity, tool, argument, rule }: Finding) =>
    JSON.stringify([code, severity, tool, argument, rule?.key]);
  const known = new Set((await checkPolicy(original, { tools })).findings.map(identify));
  const results: SeededResult[] = [];
  for (const { policy: input, ...mistake } of mistakesIn(expert)) {
    const policy = definePolicy(input);
    const { opened } = await diffPolicies(original, policy, { tools });
    const { findings } = await checkPolicy(policy, { tools });
    const caught = findings.find((finding) => !known.has(identify(finding)))?.severity;
    results.push({ ...mistake, opensLeak: opened.some((flow) => isReal(subject, flow)), caught });
  }
  return results;
}
