// The line for a tool's description.
import type { Clause, Declassifier, Manifest } from "../policy/specs.ts";
import type { Limit, Outlook } from "./outlook.ts";
import { listed, nounFor } from "./words.ts";

/** A limit that takes more words than this is left to the instructions. */
const LONGEST_LIMIT = 160;
/** About how many characters a list of kinds may take. */
const ROOM = 80;

const APART = "It works apart: what it reads closes nothing, and its answer comes as a handle.";

/** Whether every call names something by this clause. */
function isSure({ when = [], holes }: Clause): boolean {
  return when.length === 0 && holes.every(({ optional, filters }) => !optional && !filters.length);
}

function sending({ writes }: Manifest, isRemote: boolean): string | undefined {
  const kindsOf = (clauses: readonly Clause[]) => clauses.map(({ kind }) => kind);
  const sure = [...kindsOf(writes.filter(isSure)), ...(isRemote ? ["server"] : [])];
  const maybe = kindsOf(writes).filter((kind) => !sure.includes(kind));
  const noun = (kind: string) => (kind === "*" ? "any destination" : nounFor(kind));
  const parts = [
    sure.length > 0 && `counts as sending to ${listed(sure, noun, ROOM)}`,
    maybe.length > 0 && `may count as sending to ${listed(maybe, noun, ROOM)}`,
  ].filter(Boolean);
  return parts.length > 0 ? `A call ${parts.join(", and ")}.` : undefined;
}

function closing(limits: readonly Limit[], isCertain: boolean): string | undefined {
  const kinds = limits.flatMap(({ closes }) => closes);
  if (kinds.length === 0) return undefined;
  const [only = "", ...others] = new Set(limits.map(({ places }) => places));
  if (isCertain && others.length === 0 && only.length <= LONGEST_LIMIT)
    return `Once you have seen data from it, you can send ${only}.`;
  const named = kinds.filter((kind) => kind !== "*");
  const what = listed(named.length > 0 ? named : kinds, nounFor, ROOM);
  return `What it returns may limit later sending to ${what}.`;
}

function releasing({ output, to }: Declassifier, outlook: Outlook): string | undefined {
  if (outlook.limitOf(to)?.seals !== false) return undefined;
  if (output === undefined) return "You may be shown its answer.";
  const words = { boolean: "true or false", number: "a number" };
  const shape = typeof output === "string" ? words[output] : "one of the expected values";
  return `You may be shown an answer that is nothing but ${shape}.`;
}

function reading(manifest: Manifest, outlook: Outlook): (string | undefined)[] {
  const { reads, pass, isolate, declassifies } = manifest;
  const met = [
    ...reads.flatMap((read) => outlook.limitsMet(read)),
    ...(pass ? [outlook.limitOf(pass)] : []),
  ].filter((limit) => limit !== undefined);
  const released = declassifies && outlook.limitOf(declassifies.to);
  const shown = [...(isolate && !declassifies ? [] : met), ...(released ? [released] : [])].filter(
    ({ seals }) => !seals,
  );
  const isCertain = reads.every(isSure) && !declassifies;
  const isSealed = isCertain && shown.length === 0;
  const maySeal = met.some(({ seals }) => seals);
  const sealing = maySeal
    ? `Its result ${isSealed ? "comes" : "may come"} as a handle, which closes nothing.`
    : undefined;
  return [
    isolate ? APART : sealing,
    declassifies && releasing(declassifies, outlook),
    closing(shown, isCertain && !maySeal),
  ];
}

export function toolLine(manifest: Manifest, isRemote: boolean, outlook: Outlook): string {
  const { cap } = manifest;
  return [
    sending(manifest, isRemote),
    ...reading(manifest, outlook),
    cap !== undefined &&
      `After ${cap} ${cap === 1 ? "call" : "calls"} in a conversation, each needs a person's approval.`,
  ]
    .filter(Boolean)
    .join(" ");
}
