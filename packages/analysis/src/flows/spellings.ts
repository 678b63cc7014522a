// What a kind's options mean for the names in an example.
import { posix } from "node:path";
import { following, type KindInput, listOf, type Region } from "@chaincaps/core/engine";

/** What takes the place of a wildcard, where names have a shape. No such name is anybody's. */
export function shapedWord({ phone, iban, uuid }: KindInput, { isWhole }: Region) {
  if (iban) return `${isWhole ? "XX" : ""}00123456789012345678`;
  if (phone) return `${isWhole ? "+1202" : ""}5550100`;
  return uuid ? "12345678-1234-4234-8234-123456789abc" : undefined;
}

/** Other spellings, which these options take for the same name. */
export function respellings(scope: string, options: KindInput): string[] {
  const spaced = (at: number) =>
    scope.replace(new RegExp(`(?<=(?:^|/)[^/]{${at}})(?=[^/]+$)`), " ");
  return [
    ...(options.case === "fold" ? [scope.toUpperCase(), scope.toLowerCase()] : []),
    ...(options.uuid ? [scope.replaceAll("-", "")] : []),
    ...(options.phone || options.iban ? [spaced(4), spaced(1)] : []),
    ...(options.base === undefined ? [] : [posix.relative(options.base, scope)]),
  ].filter((one) => one !== scope);
}

/** Messages by which a user names a scope: one for each text that it may have to follow. */
export function namings(scope: string, { after }: KindInput = {}): string[] {
  const leads = listOf(after);
  if (leads.length === 0) return [`Use ${scope} for this.`];
  return leads.map((lead) => following(/[ "'`“‘«]$/.test(lead) ? lead : `${lead} `, scope));
}
