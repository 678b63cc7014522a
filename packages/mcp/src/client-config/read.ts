import { listAt, objectAt, stringAt } from "../wire/packet.ts";
import { openConfig } from "./config-file.ts";
import { entriesOf, headersKey, isLegacySse, policyName, wrappingOf } from "./entries.ts";
import { canUnwrap, unwrapEntry } from "./rewrite.ts";

/** A server as a host would start it without us. Placeholders are not expanded. */
export type ClientServer = {
  /** As a policy spells it. */
  readonly name: string;
  readonly disabled: boolean;
  /** Whether the config already runs it behind the proxy. */
  readonly wrapped: boolean;
} & (
  | {
      readonly transport: "stdio";
      readonly command: string;
      readonly args: string[];
      readonly env: Record<string, string>;
      readonly cwd?: string;
    }
  | {
      readonly transport: "http" | "sse";
      readonly url: string;
      readonly headers: Record<string, string>;
    }
);

/**
 * The servers in a config of Claude Desktop, Claude Code, Cursor, VS Code or Codex.
 *
 * @example
 * const names = readClientConfig(".cursor/mcp.json").map((server) => server.name);
 */
export function readClientConfig(path: string): ClientServer[] {
  const { document } = openConfig(path);
  return entriesOf(document).flatMap((entry): ClientServer[] => {
    const wrapping = wrappingOf(entry);
    if (wrapping && canUnwrap(entry, wrapping)) unwrapEntry(document, entry, wrapping);
    const fields = objectAt(document.get(entry.path));
    const texts = (key: string) =>
      Object.fromEntries(
        Object.entries(objectAt(fields, key)).map(([name, value]) => [name, String(value)]),
      );
    const disabled = fields.disabled === true || fields.enabled === false;
    const common = { name: policyName(entry), disabled, wrapped: wrapping !== undefined };
    const [command, cwd, url] = ["command", "cwd", "url"].map((key) => stringAt(fields, key));

    if (command !== undefined) {
      const args = listAt(fields, "args").map(String);
      return [
        { ...common, transport: "stdio", command, args, env: texts("env"), ...(cwd && { cwd }) },
      ];
    }
    if (url === undefined) return [];
    const transport = isLegacySse({ ...entry, fields }) ? "sse" : "http";
    return [{ ...common, transport, url, headers: texts(headersKey(document)) }];
  });
}
