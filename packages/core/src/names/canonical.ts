import { ChainCapsError } from "../errors.ts";
import { limits } from "../limits.ts";
import { GLOBSTAR, STAR } from "../scope/glob.ts";
import { DISPLAY, EVERYTHING, PROMPT, Region } from "../scope/region.ts";
import { NO_ALIASES, type Target } from "../scope/target.ts";
import { AmbiguousScope, type ScopeContext } from "./context.ts";
import { canonicalCustom } from "./custom-kind.ts";
import { canonicalEmails } from "./email.ts";
import { canonicalFiles } from "./file.ts";
import { canonicalUrl } from "./url.ts";

const scopeless = new Map([EVERYTHING, DISPLAY, PROMPT].map((region) => [region.kind, region]));

export function isScopeless(kind: string): boolean {
  return scopeless.has(kind);
}

export function isStorageKind(kind: string, { kinds }: ScopeContext): boolean {
  return kind === "file" || kind === "memory" || kind === "*" || kinds.get(kind)?.storage === true;
}

/** Refuses a value that cannot be put into scope text as a literal. */
export function checkLiteral(value: string): void {
  if (value.length > limits.scopeLength) {
    const message = `A value that names a resource is longer than ${limits.scopeLength} characters.`;
    throw new ChainCapsError("limit-exceeded", message);
  }
  if (/[\p{Cc}\p{Cs}\u2028\u2029]/u.test(value)) {
    throw new AmbiguousScope("has a line break or control character");
  }
}

function tooDeep(kind: string, scope: string): boolean {
  const [path = ""] = kind === "url" ? scope.split("?", 1) : [scope];
  return path.split(/[\\/]/, limits.scopeSegments + 1).length > limits.scopeSegments;
}

/**
 * The one way from text to resources, for rules and arguments alike. In `scope`, only
 * {@link STAR} is a wildcard. `pattern` says that the policy wrote it, not a tool's caller.
 */
export function canonicalise(
  kind: string,
  scope: string,
  context: ScopeContext,
  pattern = false,
): Target[] {
  const fixed = scopeless.get(kind);
  if (fixed) return [{ region: fixed, aliases: NO_ALIASES }];
  if (scope === STAR || scope === GLOBSTAR)
    return [{ region: Region.whole(kind), aliases: NO_ALIASES }];
  if (kind === "email") return canonicalEmails(scope);
  if (scope.length >= limits.scopeSegments && tooDeep(kind, scope)) {
    const message = `A resource has more than ${limits.scopeSegments} segments.`;
    throw new ChainCapsError("limit-exceeded", message);
  }
  if (scope.length > limits.storageNameLength && isStorageKind(kind, context)) {
    const message = `The name of a file or other storage is longer than ${limits.storageNameLength} characters.`;
    throw new ChainCapsError("limit-exceeded", message);
  }
  if (kind === "file") return canonicalFiles(scope, context);
  if (scope.trim() !== scope) throw new AmbiguousScope("is padded with spaces");
  if (kind === "url") return [canonicalUrl(scope, pattern)];
  return [canonicalCustom(kind, scope, context.kinds.get(kind))];
}

/** The same for what a caller wrote. Where it is in doubt, that is the region of all its readings. */
export function widestReading(...given: Parameters<typeof canonicalise>): Target[] {
  try {
    return canonicalise(...given);
  } catch (error) {
    if (error instanceof AmbiguousScope && error.widest) return [error.widest];
    throw error;
  }
}
