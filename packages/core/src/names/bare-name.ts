// Whether a name without a scheme, such as `wiki.corp/x` or `notes.md`, stands for a host.
import { tlds } from "@hapi/tlds";

// These are not in the root zone, but some resolver answers for them.
const specialUse = /^(example|test|local|localhost|internal|onion|alt|corp|home|lan|intranet)$/;

// Endings under which a name is a host even without a path. Two-letter ones count too, except those
// that are far more often a file's extension.
const commonEnding =
  /^(com|net|org|edu|gov|mil|int|biz|info|pro|app|dev|xyz|top|site|online|shop|cloud|example|test|[a-z]{2}|xn--.+)$/i;
const countryOrExtension = /^(md|py|rs|sh|pl|ps|so|cc|ml|mk|am|in|ac|tf|id)$/i;
const onlyExtension = /^(js|ts|go|rb|cs|kt|hs|ex|db|gz|xz|el|vb|fs)$/i;

const ipv4 = /^\d+(\.\d+){3}$/;

/** Whether a name ends in a top-level domain, or is an IP address. If not, it leads nowhere. */
export function canResolve(name: string): boolean {
  if (name.startsWith("[") || ipv4.test(name)) return true;
  const whole = name.replace(/\.$/, "");
  const written = whole.slice(whole.lastIndexOf(".") + 1);
  const ending = /^[\w-]*$/.test(written)
    ? written.toLowerCase()
    : (URL.parse(`http://${written}/`)?.hostname ?? "");
  return tlds.has(ending) || specialUse.test(ending);
}

/** Whether a reader would take a name for a host, and not for a file or a member of an object. */
export function looksLikeHost(name: string, hasPath: boolean): boolean {
  const labels = name.split(".");
  const ending = labels.at(-1) ?? "";
  if (labels.length < 2 || labels.includes("") || onlyExtension.test(ending)) return false;
  if (ipv4.test(name)) return hasPath;
  if (!/^(\p{L}[\p{L}\p{M}]+|xn--.+)$/u.test(ending)) return false;
  if (hasPath || (labels.length > 2 && labels[0]?.toLowerCase() === "www")) return true;
  // Underscores are commoner in code than in hosts, so the labels before one are no evidence.
  const hasSubdomain = name.slice(name.lastIndexOf("_") + 1).split(".").length > 2;
  return commonEnding.test(ending) && (hasSubdomain || !countryOrExtension.test(ending));
}
