import {
  type Argument,
  argumentsOf,
  clausesOf,
  closest,
  type Condition,
  type Manifest,
} from "@chaincaps/core/engine";
import { type CatalogTool, fullName } from "../catalog/catalog.ts";
import type { Finding } from "./finding.ts";

type Flaw = Pick<Finding, "severity" | "message" | "fix">;

/** The types of value for which a condition is ever true or false. */
function decidedTypes(condition: Condition): string[] {
  if (condition.test === "over") return ["number"];
  if (condition.test === "within") return ["string", "number"];
  return condition.literals.map((literal) => typeof literal);
}

function undecidable(condition: Condition, { path, types }: Argument, restricts: boolean): Flaw[] {
  const decided = decidedTypes(condition);
  const isDecided = (type: string) => decided.includes(type === "integer" ? "number" : type);
  if (types.length === 0 || types.some(isDecided)) return [];
  const effect = restricts ? "always applies" : "never applies";
  const message = `The test "${condition.test}" can never be decided, as "${path}" is of type ${types.join(" or ")}, so its template ${effect}.`;
  const fix = "Test a value of the argument's own type. A number in quotes is a string.";
  return [{ severity: "warning", message, fix }];
}

function outsideEnum(
  condition: Condition,
  { path, choices }: Argument,
  restricts: boolean,
): Flaw[] {
  if (!("literals" in condition) || condition.test === "has" || choices.length === 0) return [];
  return condition.literals
    .filter((literal) => typeof literal === "string")
    .filter((literal) => !choices.includes(literal))
    .map((literal) => {
      const likely = closest(literal, choices);
      return {
        // The value that was meant then goes unchecked.
        severity: restricts && condition.test === "is" ? "error" : "warning",
        message: `"${path}" is never "${literal}": its schema does not list that value.`,
        fix: likely ? `Did you mean "${likely}"?` : `Use one of: ${choices.join(", ")}.`,
      };
    });
}

/** Conditions that the tool's schema keeps from doing what they say. */
export function deadConditions(manifest: Manifest, tool: CatalogTool): Finding[] {
  const findings = clausesOf(manifest).flatMap((clause) => {
    const restricts = manifest.reads.includes(clause) || manifest.writes.includes(clause);
    return (clause.when ?? []).flatMap((condition) => {
      const { from, path } = condition.field;
      const argument = argumentsOf(tool).find((one) => one.path === path.join("."));
      if (from !== "args" || !argument) return [];
      return [undecidable, outsideEnum]
        .flatMap((test) => test(condition, argument, restricts))
        .map((flaw): Finding => ({
          code: "dead-condition",
          ...flaw,
          message: `${fullName(tool)}: ${flaw.message}`,
          tool: fullName(tool),
          argument: argument.path,
          rule: manifest.location,
        }));
    });
  });
  return [...new Map(findings.map((one) => [one.severity + one.message, one])).values()];
}
