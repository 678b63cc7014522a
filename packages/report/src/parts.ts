import type { RuleLocation } from "@chaincaps/core";
import type { Tone } from "./graph/calls.ts";
import { type Child, type Element, h } from "./graph/element.ts";

const MOST_NAMES = 5;

export const number = (amount: number) => amount.toLocaleString("en-US");

export const count = (amount: number, noun: string) =>
  `${number(amount)} ${noun}${amount === 1 ? "" : "s"}`;

export const badge = (tone: Tone, text: string) => h("span", { class: `badge ${tone}` }, text);

export const note = (...children: Child[]) => h("p", { class: "muted" }, children);

/** `2026-03-01 14:30:00`, in UTC. A time that names no zone stays as it is written. */
export function clock(time: string): string {
  const moment = /^\d{4}-.*(Z|[+-]\d\d:?\d\d)$/.test(time) ? Date.parse(time) : NaN;
  return Number.isNaN(moment)
    ? time
    : new Date(moment).toISOString().slice(0, 19).replace("T", " ");
}

export function names(items: readonly string[]): Child {
  const unique = [...new Set(items)];
  return [
    unique.slice(0, MOST_NAMES).map((name) => [h("code", {}, name), " "]),
    unique.length > MOST_NAMES && `and ${number(unique.length - MOST_NAMES)} more`,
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
