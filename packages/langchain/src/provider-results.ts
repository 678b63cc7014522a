// What a reply says of the tools that its provider ran. LangChain has standard blocks for only some.
import type { ReplyPart } from "@chaincaps/core/kit";
import type { AIMessage } from "@langchain/core/messages";

type Block = Readonly<Record<string, unknown>>;

interface ProviderCall {
  readonly id: string;
  readonly tool: string;
  readonly args: unknown;
  readonly result: unknown;
}

/** What a model writes by itself. */
const ordinary =
  /^(text|refusal|image|audio|file|inlineData|functionCall|computer_call|tool_use|input_json_delta)$|reasoning|thinking|^(invalid_)?tool_call/;
/** Under these keys, providers tell of what they looked up. */
const lookUpKey =
  /citation|annotation|grounding|url_?context|search_?results|tool_outputs|executed_tools/i;

function rawBlocks({ content }: AIMessage): Block[] {
  if (typeof content === "string") return [];
  return content.map((block) => (block.type === "non_standard" ? (block.value as Block) : block));
}

const idOf = (block: Block) => block.toolCallId ?? block.tool_use_id ?? block.id;
const isCall = ({ type }: Block) => type === "server_tool_call" || type === "server_tool_use";
const isResult = ({ type }: Block) => /^server_tool_call_result$|._tool_result$/.test(String(type));

/** The calls that a reply's provider ran by itself, each with its result. */
export function providerCalls(message: AIMessage): ProviderCall[] {
  const raw = rawBlocks(message).filter(({ type }) => !ordinary.test(String(type)));
  if (raw.length === 0 && !message.additional_kwargs.tool_outputs) return [];
  // Where there is a standard block, it comes first.
  const blocks = [...(message.contentBlocks as Block[]), ...raw];
  const ids = new Set(blocks.filter((block) => isCall(block) || isResult(block)).map(idOf));
  return [...ids].map((id) => {
    const own = blocks.filter((block) => idOf(block) === id);
    const [call, result] = [own.find(isCall), own.find(isResult)];
    const name = typeof call?.name === "string" ? call.name : "(provider)";
    return {
      id: typeof id === "string" ? id : "",
      // Anthropic's code execution reports as several tools.
      tool: name.replace(/^\w+_code_execution$/, "code_execution"),
      args: call?.args ?? call?.input,
      result: result?.output ?? result?.content,
    };
  });
}

function urlsIn(value: unknown, key = ""): string[] {
  if (Array.isArray(value)) return value.flatMap((item) => urlsIn(item, key));
  if (typeof value === "string")
    return /ur[il]s?$|^(citations|source)$/i.test(key) && URL.canParse(value) ? [value] : [];
  if (typeof value !== "object" || value === null) return [];
  return Object.entries(value).flatMap(([name, inner]) => urlsIn(inner, name));
}

function hasContent(value: unknown): boolean {
  if (typeof value !== "object" || value === null) return Boolean(value);
  return Object.values(value).some(hasContent);
}

/** All that a reply tells of data which the provider gave the model. */
export function providerParts(message: AIMessage): ReplyPart[] {
  const calls = providerCalls(message);
  const blocks = rawBlocks(message);
  const lookUps = [message.additional_kwargs, message.response_metadata, ...blocks]
    .flatMap((holder) => Object.entries<unknown>(holder))
    .filter(([key, value]) => lookUpKey.test(key) && hasContent(value));
  const cited = lookUps.flatMap(([key, value]) =>
    key === "tool_outputs" ? [] : urlsIn(value, key),
  );
  // Whatever is neither ordinary nor one of those calls may be any offered tool's doing.
  const isKnown = (block: Block) => calls.some(({ id }) => id === idOf(block));
  const outputs = [message.additional_kwargs.tool_outputs ?? []].flat() as Block[];
  const hasTrace =
    [...blocks, ...outputs].some(
      (block) => !ordinary.test(String(block.type)) && !isKnown(block),
    ) ||
    (lookUps.length > 0 && calls.length === 0);
  return [
    ...calls.flatMap(({ id, tool, args, result }): ReplyPart[] => [
      { type: "provider-call", id, args },
      { type: "provider-result", id, tool, outcome: { result } },
    ]),
    ...(hasTrace ? [{ type: "provider-trace" } as const] : []),
    ...[...new Set(cited)].map((url): ReplyPart => ({ type: "citation", url })),
  ];
}
