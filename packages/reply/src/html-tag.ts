import type { Renderer } from "@chaincaps/core/kit";
import { Tokenizer, type Token } from "parse5";
import { bareTargets } from "./bare-url.ts";
import { anywhere, lookAhead, nothing, type Finding, type View } from "./candidate.ts";

// CommonMark's grammar. Anything looser is a tag only inside other HTML.
const attribute = String.raw`[ \t\r\n]+[a-z_:][\w.:-]*(?:[ \t\r\n]*=[ \t\r\n]*(?:[^\s"'=<>\x60]+|'[^']*'|"[^"]*"))?`;
const wellFormed = new RegExp(String.raw`^<\/?[a-z][a-z\d-]*(?:${attribute})*[ \t\r\n]*\/?>`, "i");
const notATag = /^<\/?[a-z][\w\s.:-]*[^\w\s.:=/>-]/i;
const scheme = /^<[a-z][a-z\d+.-]{1,31}:/i;
const autolink = /^<([^ \t\r\n<>]*)>/;
const mailbox = /^<[\w.+-]+@[\w.-]+>/;

/** Elements that run code, or that change what other elements fetch. */
const active = /^<(?:script|style|base|meta|animate|set)(?![a-z\d-])/i;
const urlAttributes =
  /^(?:(?:\w+:)?href|(?:low|dyn|data-)?src|(?:image)?srcset|(?:form)?action|attributionsrc|archive|background|cite|code(?:base)?|data|longdesc|manifest|ping|poster|values?)$/;
const lists = /srcset$|^(?:ping|archive|attributionsrc)$/;

function attributesOf(tag: string): Token.Attribute[] {
  const attributes: Token.Attribute[] = [];
  const ignore = () => undefined;
  new Tokenizer(
    {},
    {
      onStartTag: (token) => attributes.push(...token.attrs),
      onEndTag: ignore,
      onComment: ignore,
      onDoctype: ignore,
      onEof: ignore,
      onCharacter: ignore,
      onNullCharacter: ignore,
      onWhitespaceCharacter: ignore,
    },
  ).write(tag, true);
  return attributes;
}

function cssTargets(css: string): string[] {
  if (/\\|\/\*|image-set|(?:image|src)\(|@import/i.test(css)) return [anywhere];
  return css
    .split(/url\(/i)
    .slice(1)
    .map((rest) => /^\s*(["']?)([^\s"'()]*)\1\s*\)/.exec(rest)?.[2] ?? anywhere);
}

function attributeTargets({ name, value }: Token.Attribute, renderer: Renderer): string[] {
  if (name.startsWith("on") || name === "srcdoc") return [anywhere];
  // SVG takes CSS values in attributes such as `fill` and `mask`.
  const css = name === "style" || /url\(|\\.*\(|image-set/is.test(value) ? cssTargets(value) : [];
  const links = lists.test(name)
    ? value.split(/\s+/).map((url) => url.replace(/^,+|,+$/g, ""))
    : [];
  if (lists.test(name) && /,\S/.test(value)) links.push(...value.split(/[\s,]+/));
  if (!lists.test(name) && urlAttributes.test(name)) links.push(value);
  return [...css, ...links, ...bareTargets(value, renderer)];
}

/**
 * Reads what a `<` starts: a tag or an autolink. `inHtml` says that HTML may be open here, where a
 * browser also takes a malformed or unfinished tag and completes it with whatever follows.
 */
export function findTag(view: View, inHtml: boolean): Finding {
  const { open, before, renderer } = view;
  if (/^<\/?$/.test(view.text)) return open ? "wait" : nothing;
  if (!/^<\/?[a-z]/i.test(view.text)) return nothing;
  const paragraphEnd = view.text.search(/\n[ \t\r]*\n/);
  const text = paragraphEnd < 0 ? view.text : view.text.slice(0, paragraphEnd);
  const found = (targets: string[], length: number, pass = 1): Finding => ({
    targets,
    length,
    pass,
    cleared: 0,
    defused: { text: "< ", length: 1 },
    ...(targets.includes(anywhere) && { reach: "open" }),
  });

  const tag = wellFormed.exec(text)?.[0];
  if (tag !== undefined) {
    // A quote's `>` on a later line, or markup in a value, ends the tag elsewhere for some parsers.
    const unclear = /.<|\][(:]|[`|]|[\r\n]\s*(?:>|[\r\n])/s.test(tag) || active.test(tag);
    if (unclear) return found([anywhere], tag.length);
    const targets = attributesOf(tag).flatMap((one) => attributeTargets(one, renderer));
    return found(targets, tag.length, before.endsWith("\\") || tag[1] === "/" ? 1 : tag.length);
  }

  const link = scheme.test(text) ? autolink.exec(text) : null;
  if (link?.[1] !== undefined) {
    const hasAttribute = inHtml && /\/(?:on\w+|style)=|=["']/i.test(link[1]);
    return found([hasAttribute ? anywhere : link[1]], link[0].length);
  }
  if (mailbox.test(text)) return nothing;
  if (!inHtml && notATag.test(text) && !/^<[\w+.-]*(?::\S*)?$/.test(text)) return nothing;

  // A tag that closes on its line with no value in it fetches nothing.
  if (/^<[^<=>\r\n]*>/.test(text) && !active.test(text)) return nothing;
  if (paragraphEnd < 0 && open) return "wait";
  const risky = inHtml || text.includes("=") || active.test(text) || text.length === lookAhead;
  return risky ? found([anywhere], text.length) : nothing;
}
