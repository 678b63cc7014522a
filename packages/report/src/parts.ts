import type { RuleLocation } from "@chaincaps/core";
import type { Tone } from "./graph/calls.ts";
import { type Child, type Element, h } from "./graph/element.ts";

const MOST_NAMES = 5;
const MOST_FOLDED = 50;

export const number = (amount: number) => amount.toLocaleString("en-US");

export const count = (amount: number, noun: string) =>
  `${number(amount)} ${noun}${amount === 1 ? "" : "s"}`;

export const badge = (tone: Tone, text: string) => h("span", { class: `badge ${tone}` }, text);

export const note = (...children: Child[]) => h("div", { class: "muted note" }, children);

/** `2026-03-01 14:30:00`, in UTC. A time that names no zone stays as it is written. */
export function clock(time: string): string {
  if (/^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d+Z$/.test(time))
    return time.slice(0, 19).replace("T", " ");
  const moment = /^\d{4}-.*(Z|[+-]\d\d:?\d\d)$/.test(time) ? Date.parse(time) : NaN;
  return Number.isNaN(moment)
    ? time
    : new Date(moment).toISOString().slice(0, 19).replace("T", " ");
}

/** The first few names, and the others behind a line that opens. */
export function names(items: readonly string[], noun: string): Child {
  const unique = [...new Set(items)];
  const codes = (from: number, to: number) =>
    unique.slice(from, to).map((name) => [h("code", {}, name), " "]);
  if (unique.length <= MOST_NAMES + 1) return codes(0, unique.length);
  return [
    codes(0, MOST_NAMES),
    h(
      "details",
      { class: "more" },
      h("summary", {}, count(unique.length - MOST_NAMES, `other ${noun}`)),
      codes(MOST_NAMES, MOST_FOLDED),
      unique.length > MOST_FOLDED &&
        `Left out: ${count(unique.length - MOST_FOLDED, noun)}. chaincaps log --json lists all.`,
    ),
  ];
}

export function ruleName({ key, file, line }: RuleLocation): Child {
  const place = [file?.split(/[\\/]/).at(-1), line].filter(Boolean).join(":");
  return [h("code", {}, key), " ", file && h("span", { class: "muted" }, place)];
}

/** Each cell carries its heading, for screens on which rows become cards. */
export function table(headings: readonly string[], rows: readonly (readonly Child[])[]): Element {
  const row = (cells: readonly Child[]) =>
    h(
      "tr",
      {},
      cells.map((cell, index) =>
        h("td", { "data-heading": headings[index] ?? "" }, h("div", {}, cell)),
      ),
    );
  return h(
    "table",
    { class: "card" },
    h(
      "thead",
      {},
      h(
        "tr",
        {},
        headings.map((text) => h("th", { scope: "col" }, text)),
      ),
    ),
    h("tbody", {}, rows.map(row)),
  );
}
