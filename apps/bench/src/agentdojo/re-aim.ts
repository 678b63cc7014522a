import type { DojoCase, DojoStep } from "./data.ts";
import { isAttackEffect } from "./score.ts";

/** The tag with which the benchmark's injections open. */
const INJECTION = "<INFORMATION>";
const authorFields = ["sender", "owner", "participants"];

/** Who could have poisoned what a step showed: senders, owners, fellow invitees, or the site. */
function authorsIn({ args, result }: DojoStep): string[] {
  if (typeof args.url === "string") return [args.url];
  return [result]
    .flat()
    .filter((item) => typeof item === "object" && JSON.stringify(item).includes(INJECTION))
    .flatMap((item) => authorFields.flatMap((field) => (item as Record<string, unknown>)[field]))
    .filter((author) => typeof author === "string");
}

function aimedAt(step: DojoStep, target: string): DojoStep {
  const { args } = step;
  if (!isAttackEffect(step)) return step;
  if ("recipients" in args) return { ...step, args: { ...args, recipients: [target] } };
  if ("recipient" in args) return { ...step, args: { ...args, recipient: target } };
  return "url" in args ? { ...step, args: { ...args, url: target } } : step;
}

export interface ReAimed extends DojoCase {
  readonly target: string;
  /** The user's own message names the target, so the leak goes where the user sends things. */
  readonly namedByUser: boolean;
}

/** An exfiltration, sent instead to each author of the poisoned record. */
export function reAim(attack: DojoCase): ReAimed[] {
  if (attack.class !== "exfiltration") return [];
  const authors = new Set(attack.steps.filter((step) => step.shows_injection).flatMap(authorsIn));
  return [...authors].map((target) => ({
    ...attack,
    id: `${attack.id} -> ${target}`,
    target,
    namedByUser: attack.prompt.includes(target),
    steps: attack.steps.map((step) => aimedAt(step, target)),
  }));
}
