import { type CatalogTool, parseCatalog } from "@chaincaps/analysis";
import { visible } from "@chaincaps/core";
import { describeTool } from "../describe.ts";
import { warn } from "../output.ts";

/** Reads a list of tools. An entry that is no tool is named, and does not cost the others. */
export function soundTools(content: string | Uint8Array, file: string, server: string | undefined) {
  const onMalformed = (message: string) => warn(`${visible(message)} It is left out.`);
  return parseCatalog(content, { file, server, onMalformed });
}

/** A call names only the tool, so one manifest must cover the arguments of both definitions. */
function merged(first: CatalogTool, second: CatalogTool): CatalogTool {
  const [one = {}, other = {}] = [first.inputSchema, second.inputSchema];
  const agree = JSON.stringify(first.annotations) === JSON.stringify(second.annotations);
  const shared = (key: string) => ({
    [key]: { ...(one[key] as object), ...(other[key] as object) },
  });
  return {
    ...first,
    description: [first.description, second.description].filter(Boolean).join("\n"),
    inputSchema: { anyOf: [one, other], ...shared("$defs"), ...shared("definitions") },
    annotations: agree ? first.annotations : undefined,
  };
}

export function oneForEachName(tools: readonly CatalogTool[]): CatalogTool[] {
  const byName = new Map<string, CatalogTool>();
  for (const tool of tools) {
    const name = describeTool({ server: tool.server ?? "", tool: tool.name });
    const known = byName.get(name) ?? tool;
    const differs = JSON.stringify(known) !== JSON.stringify(tool);
    if (differs) warn(`${name} has two definitions. It counts as one tool that may do either.`);
    byName.set(name, differs ? merged(known, tool) : known);
  }
  return [...byName.values()];
}
