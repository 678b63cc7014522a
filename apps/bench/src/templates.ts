import type { ManifestInput, TemplateInput } from "@chaincaps/core";
import { listOf } from "@chaincaps/core/engine";

type Templates = ManifestInput["reads"];

/** A manifest's templates, one scope to each. */
export function singly(templates: Templates): TemplateInput[] {
  return listOf(templates).flatMap((one): TemplateInput[] =>
    typeof one === "string" ? [one] : listOf(one.scope).map((scope) => ({ ...one, scope })),
  );
}

export const scopesOf = (templates: Templates): string[] =>
  listOf(templates).flatMap((one) => (typeof one === "string" ? one : listOf(one.scope)));

/** The same templates under the same conditions, with other scopes. */
export function rescoped(
  templates: Templates,
  change: (scope: string) => string[],
): TemplateInput[] {
  return singly(templates).flatMap((one) =>
    scopesOf(one)
      .flatMap(change)
      .map((scope) => (typeof one === "string" ? scope : { ...one, scope })),
  );
}
