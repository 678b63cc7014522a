import { decodeHTMLAttribute } from "entities/decode";
import { decodeString } from "micromark-util-decode-string";
import { anywhere, lookAhead, nothing, type Finding, type View } from "./candidate.ts";
import { defang, remoteTarget } from "./targets.ts";

/** Where the destination that starts `text` ends, or -1 if it has not ended yet. */
function destinationEnd(text: string, inline: boolean): number {
  const angled = text.startsWith("<");
  let depth = 0;
  for (let at = 0; at < text.length; at++) {
    const character = text.charAt(at);
    if (character === "\\" && /[()<>\\]/.test(text.charAt(at + 1))) at++;
    else if (character === "\n" || character === "\r") return at;
    else if (angled) {
      if (character === ">") return at + 1;
    } else if (character === " " || character === "\t") return at;
    else if (character === "(") depth++;
    else if (character === ")" && inline && --depth < 0) return at;
  }
  return -1;
}

/** Some renderers resolve entities themselves, and others leave that to the browser. */
function readings(raw: string): string[] {
  const unescaped = raw.replace(/\\([!-/:-@[-`{-~])/g, "$1");
  const usual = [decodeString(raw), decodeHTMLAttribute(unescaped)];
  return usual.some(remoteTarget) ? usual : [...usual, decodeHTMLAttribute(raw)];
}

/** Reads what follows a `]`: the `(destination` of a link or image, or a definition's `: destination`. */
export function findDestination({ text, open }: View): Finding {
  const inline = text.startsWith("(");
  const lead = /^.[^\S\r\n]*(?:(?:\r\n?|\n)(?:[^\S\r\n]|>)*)?/.exec(text)?.[0] ?? "";
  const rest = text.slice(lead.length);
  const end = destinationEnd(rest, inline);
  if (end < 0 && open) return "wait";

  const written = end < 0 ? rest : rest.slice(0, end);
  const raw = written.replace(/^<(.*?)>?$/s, "$1");
  const cut = end < 0 && text.length === lookAhead;
  if (cut && /^data:image\//i.test(raw) && !remoteTarget(raw)) return nothing;
  if (!cut && raw === "") return nothing;

  const length = lead.length + written.length;
  const remote = readings(raw).some(remoteTarget);
  // An allowed URL that ends its word here is the same URL to a renderer that sees no link syntax.
  const plain = remote && /^https?:\/\/[\w./%?=&#+~-]*$/.test(raw) && !raw.includes("www.");
  const after = text.slice(length);
  if (plain && open && /^[).,;:!?*]{0,6}$/.test(after)) return "wait";
  const alone = plain && /^[).,;:!?*]{0,6}(?:[ \t\r\n]|$)/.test(after);
  return {
    targets: cut ? [anywhere] : readings(raw),
    length,
    pass: 1,
    cleared: alone ? length : 0,
    // The space alone ends the link. Defanging covers renderers that forgive it.
    defused: remote
      ? { text: ` ${lead}${defang(decodeString(raw))}`, length }
      : { text: ` ${text.charAt(0)}`, length: 1 },
    ...(cut ? { reach: "open" } : !inline && { reach: "definition" }),
  };
}
