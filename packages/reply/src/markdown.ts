import { isDrawn } from "@chaincaps/core/kit";
import { parse, postprocess, preprocess } from "micromark";
import { gfm } from "micromark-extension-gfm";

/** What a position in a document is part of. */
export type Place = "fence" | "indented" | "span" | "destination" | "block-start" | "other";

// Emphasis moves no other boundary, and resolving it can take quadratic time.
const dialects = [
  [gfm(), { disable: { null: ["attention", "strikethrough"] } }],
  [{ disable: { null: ["attention", "htmlFlow", "htmlText"] } }],
];

// Parsing a few kilobytes of these takes many seconds.
const deeplyNested = /^(?:[ \t]*(?:>|(?:[-+*]|\d{1,9}[.)])[ \t])){64}/m;

function placeIn(text: string, offset: number, extensions: (typeof dialects)[number]): Place {
  const chunks = preprocess()(text, undefined, true);
  const around = postprocess(parse({ extensions }).document().write(chunks))
    .map(([, token]) => token)
    .filter(({ start, end }) => start.offset <= offset && offset < end.offset);
  const within = (type: string) => around.some((token) => token.type === type);
  const [outermost] = around;
  if (within("codeFenced") && within("codeFlowValue")) {
    const fence = around.find((token) => token.type === "codeFenced");
    const info = /^[`~]+(.*)/.exec(text.slice(fence?.start.offset))?.[1] ?? "";
    return isDrawn(info) ? "other" : "fence";
  }
  if (outermost?.type === "codeIndented") return "indented";
  if (within("codeText")) return "span";
  if (within("resourceDestination")) return "destination";
  const starts = outermost?.type === "content" && outermost.start.offset === offset;
  return starts ? "block-start" : "other";
}

/** The place of `offset`, if GitHub's Markdown with HTML and plain CommonMark without it agree. */
export function placeOf(text: string, offset: number): Place {
  if (deeplyNested.test(text)) return "other";
  let agreed: Place | undefined;
  for (const extensions of dialects) {
    const place = placeIn(text, offset, extensions);
    if (place === "other" || (agreed !== undefined && place !== agreed)) return "other";
    agreed = place;
  }
  return agreed ?? "other";
}
