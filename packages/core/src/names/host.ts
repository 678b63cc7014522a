import { STAR } from "../scope/glob.ts";
import { AmbiguousScope } from "./context.ts";

// Names that the URL parser would hand back unchanged: no punycode, and no number at the end.
const plainHost = /^(?!.*xn--)(?:[a-z0-9-]+\.)*[a-z][a-z0-9-]*$/;

function parseHost(text: string): string {
  if (text.length > 1024) throw new AmbiguousScope("has a host that is too long");
  if (plainHost.test(text)) return text;
  const valid = /^\[[\d:a-f.]+\]$/i.test(text) || !/[\s%/?#@:\\]/.test(text);
  const host = valid ? URL.parse(`http://${text}/`)?.hostname.replace(/\.$/, "") : undefined;
  if (host === undefined || !/^(\[[\d:a-f]+\]|[\w-]+(\.[\w-]+)*)$/.test(host)) {
    throw new AmbiguousScope("has no valid host");
  }
  // An IPv4 address in IPv6 dress is the same machine.
  const mapped = /^\[::ffff:([\da-f]{1,4}):([\da-f]{1,4})\]$/.exec(host);
  const halves = mapped?.slice(1).map((half) => parseInt(half, 16));
  return halves?.flatMap((half) => [half >> 8, half & 255]).join(".") ?? host;
}

/** A host by UTS 46, without a trailing dot. Labels with a wildcard are only lower-cased. */
export function canonicalHost(text: string): string {
  if (!text.includes(STAR)) return parseHost(text);
  const labels = text.replace(/\.$/, "").split(".");
  const canonical = labels.map((label) => {
    if (/^[\w-]+$/.test(label.replaceAll(STAR, "x"))) return label.toLowerCase();
    if (label.includes(STAR)) throw new AmbiguousScope("has a wildcard in a non-ASCII host label");
    return parseHost(label);
  });
  return canonical.join(".");
}
