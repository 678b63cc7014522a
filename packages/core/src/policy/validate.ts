import * as v from "valibot";
import { closest } from "../text/suggest.ts";
import { isList, isRecord } from "../text/values.ts";
import type { Diagnostic } from "./diagnostic.ts";
import type { KeyPath, PolicyDocument } from "./document.ts";
import type { PolicyInput } from "./input.ts";
import { policySchema } from "./schema.ts";

type Issue = v.BaseIssue<unknown>;

function typeName(value: unknown): string {
  if (value === null || value === undefined) return "nothing";
  if (isList(value)) return "a list";
  return isRecord(value) ? "a map" : typeof value === "string" ? `"${value}"` : `a ${typeof value}`;
}

function typeFix({ input, message }: Issue, [section, ...rest]: KeyPath): string {
  if (input === null && rest.length === 1) {
    if (section === "tools") return "Write {} for a tool that reads and writes nothing.";
    if (section === "sources" || section === "budgets") return "Write [] for an empty budget.";
  }
  if (isRecord(input) && message.startsWith("a string")) {
    return 'Put the pattern in quotes, with no space after the colon: "kind:scope".';
  }
  return `Write ${message} here.`;
}

function describe(issue: Issue, path: KeyPath): { message: string; fix: string; key?: boolean } {
  const name = String(path.at(-1));
  if (path.length === 1 && name === "version") {
    if (issue.input === undefined)
      return { message: "The policy has no version.", fix: 'Add "version: 1".' };
    const message = "This release reads only version 1 of the policy format.";
    return { message, fix: 'Write "version: 1", or upgrade ChainCaps.' };
  }
  if (issue.message.startsWith("key:")) {
    const known = issue.message.slice(4).split(",");
    const likely = closest(name, known);
    const fix = likely ? `Did you mean "${likely}"?` : `The keys here are ${known.join(", ")}.`;
    return { message: `Unknown key "${name}".`, fix, key: true };
  }
  if (path.length === 0) {
    const message = `A policy is a map, but this is ${isList(issue.input) ? "a list" : "not one"}.`;
    return { message, fix: 'Start it with "version: 1".' };
  }
  if (issue.input === undefined) return { message: `"${name}" is missing.`, fix: `Add "${name}".` };
  const message = `Expected ${issue.message}, but found ${typeName(issue.input)}.`;
  return { message, fix: typeFix(issue, path) };
}

/** A copy without the value at `path`. Lists keep their length, so that places stay true. */
function without(value: unknown, [step, ...rest]: KeyPath): unknown {
  if (step === undefined) return undefined;
  if (isList(value)) return value.map((item, at) => (at === step ? without(item, rest) : item));
  return isRecord(value) ? { ...value, [step]: without(value[step], rest) } : undefined;
}

function reservedNames(data: unknown): KeyPath[] {
  // The validator skips these keys, so they would go unchecked.
  const reserved = (map: unknown) =>
    ["__proto__", "constructor", "prototype"].filter(
      (key) => isRecord(map) && Object.hasOwn(map, key),
    );
  return Object.entries(isRecord(data) ? data : {}).flatMap(([section, map]) =>
    reserved(map).map((key) => [section, key]),
  );
}

/**
 * Checks a document's shape, and returns it with each faulty value left undefined, so that the
 * rest can be compiled and all its mistakes reported at once.
 */
export function validate(
  document: PolicyDocument,
  diagnostics: Diagnostic[],
): Partial<PolicyInput> {
  let { data } = document;
  const report = (path: KeyPath, { key, ...problem }: ReturnType<typeof describe>) => {
    diagnostics.push({ ...document.locate(path, key), path: path.join("."), ...problem });
    data = without(data, path);
  };
  for (const issue of v.safeParse(policySchema, data ?? {}).issues ?? []) {
    const path = (issue.path ?? []).map(({ key }) => key as string | number);
    report(path, describe(issue, path));
  }
  for (const path of reservedNames(data)) {
    const message = `"${String(path.at(-1))}" is a reserved name.`;
    report(path, { message, fix: "Choose another name.", key: true });
  }
  return data ?? {};
}
