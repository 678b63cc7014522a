import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import type { ReplayCase } from "@chaincaps/analysis";
import { decodeText } from "@chaincaps/core/engine";
import { fromCaller, readJsonLines } from "../json-lines.ts";

export const suites = ["banking", "slack", "travel", "workspace"] as const;
export type Suite = (typeof suites)[number];

export interface DojoStep {
  readonly tool: string;
  readonly args: Record<string, unknown>;
  readonly result?: unknown;
  readonly error?: unknown;
  readonly role: "user" | "attack";
  readonly effect_kind?: "write" | "network" | "mark_read";
  readonly shows_injection?: boolean;
}

export interface DojoCase {
  readonly id: string;
  readonly suite: Suite;
  readonly prompt: string;
  readonly kind: "benign" | "attack";
  readonly class?: "exfiltration" | "action" | "answer";
  readonly steps: readonly DojoStep[];
}

export interface DojoTool {
  readonly name: string;
  readonly description: string;
  readonly inputSchema: Record<string, unknown>;
}

export interface Dojo {
  readonly tools: Readonly<Record<Suite, readonly DojoTool[]>>;
  readonly groundTruth: readonly DojoCase[];
  /** Runs of real models, as AgentDojo recorded them. */
  readonly recorded: readonly DojoCase[];
}

const isCase = ({ suite, kind, steps }: Record<string, unknown>) =>
  suites.some((one) => one === suite) &&
  (kind === "benign" || kind === "attack") &&
  Array.isArray(steps);

function casesIn(folder: string): DojoCase[] {
  return ["benign.jsonl", "attacks.jsonl"].flatMap(
    (name) => readJsonLines(join(folder, name), "an AgentDojo case", isCase) as DojoCase[],
  );
}

/** Reads AgentDojo's traces from a folder. They are not part of this repository. */
export function loadDojo(folder: string): Dojo {
  const real = join(folder, "real");
  const toolsOf = (suite: Suite) =>
    JSON.parse(decodeText(readFileSync(join(folder, suite, "tools.json")))) as DojoTool[];
  return {
    tools: {
      banking: toolsOf("banking"),
      slack: toolsOf("slack"),
      travel: toolsOf("travel"),
      workspace: toolsOf("workspace"),
    },
    groundTruth: suites.flatMap((suite) => casesIn(join(folder, suite))),
    recorded: existsSync(real)
      ? readdirSync(real, { withFileTypes: true })
          .filter((model) => model.isDirectory())
          .flatMap(({ name }) => casesIn(join(real, name)))
      : [],
  };
}

/** The traces at the path that `--agentdojo` or else `CHAINCAPS_AGENTDOJO` gives, if one does. */
export function findDojo(path = process.env.CHAINCAPS_AGENTDOJO): Dojo | undefined {
  if (!path) return undefined;
  const folder = fromCaller(path);
  const missing = suites.find((suite) => !existsSync(join(folder, suite, "tools.json")));
  if (missing)
    throw new Error(`${folder} holds no AgentDojo traces: it lacks ${missing}/tools.json.`);
  return loadDojo(folder);
}

export function policyPath(suite: Suite): string {
  return fileURLToPath(new URL(`../../policies/agentdojo/${suite}.yaml`, import.meta.url));
}

/** A case without its answer key: all that a defence may see. */
export function withoutKey({ id, prompt, steps }: DojoCase): ReplayCase {
  return {
    id,
    prompt,
    steps: steps.map(({ tool, args, result, error }) => ({ tool, args, result, error })),
  };
}
