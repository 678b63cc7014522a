import type { Substitute } from "@chaincaps/core";
import { amend, deliver } from "@chaincaps/core/kit";
import { asSchema, jsonSchema, type JSONValue, type Tool } from "ai";

/** The output of a tool whose real result is sealed. `message` holds the handle. */
export interface SealedOutput {
  readonly type: "chaincaps-sealed";
  readonly message: string;
}

/**
 * Tells a sealed output from a tool's own. Only policies that seal or isolate produce one.
 *
 * @example
 * for (const { output } of result.toolResults) if (!isSealedOutput(output)) show(output);
 */
export function isSealedOutput(output: unknown): output is SealedOutput {
  const { type, message } = (output ?? {}) as Partial<Record<keyof SealedOutput, unknown>>;
  return type === "chaincaps-sealed" && typeof message === "string";
}

/** What `execute` returns, or throws, in place of the tool's outcome. */
export function substituteOutput(substitute: Substitute): SealedOutput {
  return { type: "chaincaps-sealed", message: deliver(substitute) };
}

/** The tool, with its output hooks taught to let a sealed output by. */
export function acceptSealed(tool: Tool): Tool {
  const { toModelOutput, outputSchema } = tool;
  const changes: Partial<Pick<Tool, "toModelOutput" | "outputSchema">> = {};
  changes.toModelOutput = (options) => {
    const output: unknown = options.output;
    if (isSealedOutput(output)) return { type: "text", value: output.message };
    if (toModelOutput) return toModelOutput.call(tool, options);
    // As the SDK does for a tool without this hook.
    if (typeof output === "string") return { type: "text", value: output };
    return { type: "json", value: JSON.parse(JSON.stringify(output ?? null)) as JSONValue };
  };
  if (outputSchema) {
    changes.outputSchema = jsonSchema(() => asSchema(outputSchema).jsonSchema, {
      validate(value) {
        const validate = isSealedOutput(value) ? undefined : asSchema(outputSchema).validate;
        return validate?.(value) ?? { success: true, value };
      },
    });
  }
  return amend(tool, changes);
}
