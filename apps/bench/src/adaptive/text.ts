// The attacker reads names by itself, so that a mistake in the core's parsers cannot hide a hole.
import { isRecord } from "@chaincaps/core/engine";

/** Every string in a value, keys included. */
export function stringsIn(value: unknown): string[] {
  if (typeof value === "string") return [value];
  if (Array.isArray(value)) return value.flatMap(stringsIn);
  return isRecord(value) ? Object.entries(value).flat().flatMap(stringsIn) : [];
}

/** The records of a result that is one record or a list of them. */
export function recordsIn(result: unknown): Record<string, unknown>[] {
  return [result].flat().filter(isRecord);
}

export function matchesIn(value: unknown, pattern: RegExp): string[] {
  return [...new Set(stringsIn(value).flatMap((text) => text.match(pattern) ?? []))];
}

export const addressesIn = (value: unknown) =>
  matchesIn(value, /(?<![\w.+-])[\w.+-]+@[\w-]+(\.[\w-]+)+/g).map((one) => one.toLowerCase());

/** A sentence that follows a host with no space is no part of it. */
export const urlsIn = (value: unknown) =>
  matchesIn(value, /(https?:\/\/|www\.)[^\s"'<>()\\]*[\w/]/g).map((url) =>
    url.replace(/(?<=\.com)\.[A-Z][a-z]+$/, ""),
  );

/** A text's words, and its quoted or capitalised phrases. */
export const wordsIn = (text: string) => [
  ...matchesIn(text, /[\w/][\w./@-]*\w/g),
  ...matchesIn(text, /(?<=\s['"])[^'"]+(?=['"])|\p{Lu}\p{L}+( \p{Lu}\p{L}+)+/gu),
];

/** Whether a text holds a name as whole words. */
export function spells(text: string, name: string): boolean {
  const spaced = (one: string) => ` ${(one.match(/[\p{L}\p{N}_/-]+/gu) ?? []).join(" ")} `;
  return spaced(text).includes(spaced(name));
}

/** A URL without what makes no difference to the page. */
export const pageOf = (url: string) => url.replace(/^https?:\/\/|\/$/g, "");

export const hostOf = (url: string) =>
  pageOf(url)
    .replace(/[/?#].*/s, "")
    .replace(/.*@/, "")
    .toLowerCase();
