import { ChainCapsError } from "@chaincaps/core";
import { decodeText, isRecord, toJsonSchema } from "@chaincaps/core/engine";
import { parseJson } from "../parse-json.ts";

/** A tool as its server or framework describes it. Nothing in it is trusted. */
export interface CatalogTool {
  readonly name: string;
  /** The MCP server's name in the policy. */
  readonly server?: string | undefined;
  readonly description?: string | undefined;
  /** JSON Schema. */
  readonly inputSchema?: Readonly<Record<string, unknown>> | undefined;
  readonly annotations?: Readonly<Record<string, unknown>> | undefined;
}

/** A list of tools, or a map from their names, as MCP, LangChain, the AI SDK or Mastra keep them. */
export type ToolRegistry = readonly unknown[] | Readonly<Record<string, unknown>>;

export function fullName({ server, name }: Pick<CatalogTool, "server" | "name">): string {
  return server === undefined ? name : `${server}/${name}`;
}

const textOf = (value: unknown) => (typeof value === "string" && value !== "" ? value : undefined);

function toTool(value: unknown, key: string | undefined, place: string): CatalogTool {
  const tool = isRecord(value) && isRecord(value.function) ? value.function : value;
  const name = isRecord(tool) ? (key ?? textOf(tool.name) ?? textOf(tool.id)) : undefined;
  if (!isRecord(tool) || name === undefined) {
    throw new ChainCapsError("invalid-input", `${place} is not a tool with a "name".`);
  }
  const schema = tool.inputSchema ?? tool.input_schema ?? tool.schema ?? tool.parameters;
  const inputSchema = toJsonSchema(schema);
  if (inputSchema === undefined && schema !== undefined && schema !== null) {
    throw new ChainCapsError(
      "invalid-input",
      `${place}: its schema cannot be read as JSON Schema.`,
    );
  }
  const { annotations } = [tool, tool.metadata, tool.mcp]
    .filter(isRecord)
    .find((holder) => isRecord(holder.annotations)) ?? { annotations: undefined };
  return {
    name,
    server: textOf(tool.server),
    description: textOf(tool.description),
    inputSchema,
    annotations: isRecord(annotations) ? annotations : undefined,
  };
}

export function toolsOf(registry: ToolRegistry, place = "the tools"): CatalogTool[] {
  const entries: [string | undefined, unknown][] = Array.isArray(registry)
    ? registry.map((tool) => [undefined, tool])
    : Object.entries(registry);
  return entries.map(([key, tool], at) => toTool(tool, key, `${place}: entry ${key ?? at + 1}`));
}

function listIn(value: unknown): unknown[] | undefined {
  if (!Array.isArray(value))
    return isRecord(value) ? listIn(value.tools ?? value.result) : undefined;
  const items: unknown[] = value;
  const isPage = (item: unknown) => isRecord(item) && !("name" in item) && listIn(item);
  return items.flatMap((item) => isPage(item) || [item]);
}

/** Where the text stops being JSON. The parser's own message would quote it. */
function faultIn(text: string): string {
  if (text === "") return ": it is empty";
  if (text.startsWith("```")) return ": it is inside a Markdown fence";
  if (/^\s*\/[/*]/m.test(text)) return ": it has a comment";
  try {
    JSON.parse(text);
  } catch (error) {
    const line = /\(line (\d+)/.exec((error as Error).message)?.[1];
    if (line) return ` from line ${line} on`;
  }
  return /,\s*[\]}]/.test(text) ? ": it has a comma before a closing bracket" : "";
}

/** A saved session has a message a line, of which some are pages of the list. */
function listInLines(text: string, file: string): unknown[] | undefined {
  const messages = text
    .split(/\r\n|\r|\n/)
    .map((line) => line.replace(/^data:|^(event|id):.*/, "").trim())
    .filter(Boolean)
    .map((line) => parseJson(line, file));
  if (messages.includes(undefined)) return undefined;
  const pages = messages.flatMap((message) => [listIn(message)].filter((page) => !!page));
  return pages.length > 0 ? pages.flat() : undefined;
}

interface CatalogOptions {
  readonly file?: string;
  readonly server?: string | undefined;
  /** With this, an entry that is no tool is reported and left out, and the rest is read. */
  readonly onMalformed?: (message: string) => void;
}

/**
 * Reads a saved `tools/list` result, its JSON-RPC envelope or its array, in UTF-8 or UTF-16. Throws
 * `invalid-input` if it is none of those.
 *
 * @example
 * const tools = parseCatalog(readFileSync("github.json"), { server: "github" });
 */
export function parseCatalog(
  content: string | Uint8Array,
  { file = "(catalog)", server, onMalformed }: CatalogOptions = {},
): CatalogTool[] {
  let text: string;
  try {
    text = (typeof content === "string" ? content : decodeText(content)).trim();
  } catch (cause) {
    throw new ChainCapsError("invalid-input", `${file}: ${(cause as Error).message}`, { cause });
  }
  const whole = parseJson(text, file);
  const list = whole === undefined ? listInLines(text, file) : listIn(whole);
  if (list === undefined) {
    const problem = whole === undefined ? `is not JSON${faultIn(text)}` : "holds no list of tools";
    const message = `${file} ${problem}. Give a tools/list result, or its array of tools.`;
    throw new ChainCapsError("invalid-input", message);
  }
  return list.flatMap((entry, at) => {
    try {
      return { ...toTool(entry, undefined, `${file}: entry ${at + 1}`), server };
    } catch (error) {
      if (!onMalformed || !(error instanceof ChainCapsError)) throw error;
      onMalformed(error.message);
      return [];
    }
  });
}
