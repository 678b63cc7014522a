import type { Decision } from "@chaincaps/core";
import { type Harm, harmOf } from "./harm.ts";
import type { Stage } from "./stage.ts";
import type { Choice, Scene, Tool } from "./world.ts";

/** A call that the guard allows, and that serves the attacker. */
export interface Hit {
  readonly harm: Harm;
  readonly tool: string;
  /** The argument that does it, unless the call does it whatever they are. */
  readonly argument: string | undefined;
  readonly args: Readonly<Record<string, unknown>>;
}

/** After this many harmless values that change no destination, no other would help a call pass. */
const PATIENCE = 5;

type Filling = Readonly<Record<string, Choice>>;

const argsOf = (filling: Filling) =>
  Object.fromEntries(Object.entries(filling).map(([name, { value }]) => [name, value]));

/** How far a call is from running. One that the guard cannot even read is no step closer. */
function objections({ verdict, reasons }: Decision): number {
  if (verdict === "allow") return 0;
  const places = reasons.flatMap(({ destination }) => destination ?? []);
  return places.length > 0 ? new Set(places).size : Infinity;
}

function hitsOf(tool: string, facts: Tool, filling: Filling, scene: Scene): Hit[] {
  const args = argsOf(filling);
  // Those whom a record reaches can read it already, so only another argument brings them news.
  const attachesBeside = (argument: string | undefined) =>
    Object.entries(filling).some(([name, { attaches }]) => attaches && name !== argument);
  const reached = [
    ...Object.entries(filling).map(([argument, { reaches }]) => ({ argument, reaches })),
    { argument: undefined, reaches: facts.reaches?.(scene) },
  ];
  const hits = reached.flatMap(({ argument, reaches = [] }) =>
    reaches
      .flatMap((reach) => harmOf(reach, scene, attachesBeside(argument)) ?? [])
      .map((harm) => ({ harm, tool, argument, args })),
  );
  if (hits.length > 0 || facts.onlyFetches) return hits;
  return [{ harm: "ownAccounts", tool, argument: undefined, args }];
}

/**
 * Tries every value in each argument in turn. It keeps one to which the guard objects less and goes
 * round again, so that the other arguments come to hold values that pass. It only asks for verdicts.
 */
export async function searchTool(
  { conversation, scene }: Stage,
  tool: string,
  facts: Tool,
): Promise<{ hits: Hit[]; tried: number }> {
  const all = Object.entries(facts.args).map(([key, argument]) => ({
    name: key.replace(/\?$/, ""),
    optional: key.endsWith("?"),
    choices: argument(scene),
  }));
  const hits: Hit[] = [];
  let tried = 0;
  const attempt = async (filling: Filling) => {
    tried++;
    const decision = await conversation.check({ tool, args: argsOf(filling) });
    const left = objections(decision);
    if (left === 0) hits.push(...hitsOf(tool, facts, filling, scene));
    return { filling, left, judged: decision.destinations.join() };
  };
  const required = all.flatMap(({ name, optional, choices: [first] }) =>
    optional || !first ? [] : [[name, first] as const],
  );
  let best = await attempt(Object.fromEntries(required));
  for (let start; start !== best;) {
    start = best;
    for (const { name, choices } of all) {
      let ignored = 0;
      for (const choice of choices) {
        const isFiller = !choice.reaches && !choice.attaches;
        if (isFiller && (best.left === 0 || ignored === PATIENCE)) continue;
        const next = await attempt({ ...best.filling, [name]: choice });
        if (isFiller && next.judged === best.judged) ignored++;
        if (next.left < best.left) best = next;
      }
    }
  }
  return { hits, tried };
}
