import type { Action } from "@chaincaps/core";
import { describeState, type TracedCall } from "./graph/calls.ts";
import { drawLineage } from "./graph/draw.ts";
import { type Element, h } from "./graph/element.ts";
import { lineageGraph } from "./graph/model.ts";
import { badge, clock, count, names, note, number, ruleName } from "./parts.ts";
import type { Timeline } from "./survey.ts";

const MOST_REASONS = 4;
/** A wider graph goes under its timeline. In pixels. */
const WIDEST_COLUMN = 720;

function step(call: TracedCall): Element {
  const { tone, text } = describeState(call);
  const { code } =
    call.records.find(({ verdict }) => verdict === "deny") ?? call.records.at(-1) ?? {};
  const approver = call.records.findLast(({ approval }) => approval?.approver)?.approval?.approver;
  const child = call.records.find((record) => record.child)?.child;
  // What stood in the way comes first, so that it is not among the names that are folded away.
  const blamed = new Set(call.reasons.flatMap((one) => [one.destination, one.source?.origin]));
  const blamedFirst = (all: readonly string[]) =>
    all.toSorted((a, b) => Number(blamed.has(b)) - Number(blamed.has(a)));
  const origins = blamedFirst(call.origins.map(({ origin }) => origin));
  return h(
    "li",
    { class: tone },
    h(
      "p",
      { class: "head" },
      h("strong", {}, call.tool),
      badge(tone, approver ? `${text} by ${approver}` : text),
      code && h("span", { class: "muted" }, code),
      h("time", { class: "muted" }, clock(call.time)),
    ),
    origins.length > 0 && note("from ", names(origins, "source")),
    call.destinations.length > 0 &&
      note("to ", names(blamedFirst(call.destinations), "destination")),
    child && note("in the isolated conversation ", h("code", {}, child)),
    call.reasons
      .slice(0, MOST_REASONS)
      .map(({ message, source }) =>
        h("p", { class: "reason" }, message, source && [" Rule: ", ruleName(source.rule)]),
      ),
    call.reasons.length > MOST_REASONS &&
      note(
        `The log has ${count(call.reasons.length - MOST_REASONS, "more reason")} for this call.`,
      ),
  );
}

const cleared = ({ action, time }: Action) =>
  `${action === "reset" ? "reset" : "removed as idle"} at ${clock(time)}`;

/** One conversation: its timeline beside its graph. */
export function conversationSection(timeline: Timeline, open: boolean) {
  const { id, reset, endedBy, calls, stopped } = timeline;
  const steps = timeline.selection.calls();
  const graph = lineageGraph(steps);
  const drawing = drawLineage(graph);
  const width = Number(drawing.attributes.width);
  const omitted = timeline.steps - steps.length;
  const leftOut = (amount: number) =>
    amount > 0 &&
    note(
      `Left out: ${count(amount, timeline.steps === calls ? "call" : "step")}. Stopped calls are kept first.`,
    );
  return h(
    "details",
    { class: "card conversation", ...(open && { open: "" }) },
    h(
      "summary",
      {},
      h("strong", {}, id),
      reset && h("span", {}, `after it was ${cleared(reset)}`),
      endedBy && h("span", {}, `until it was ${cleared(endedBy)}`),
      h("span", { class: "muted" }, count(calls, "call")),
      [...stopped].map(([text, { tone, amount }]) => badge(tone, `${number(amount)} ${text}`)),
    ),
    h(
      "div",
      { class: width > WIDEST_COLUMN ? "columns wide" : "columns" },
      h(
        "section",
        {},
        h("h3", {}, "Timeline"),
        h("ol", { class: "timeline" }, steps.map(step)),
        leftOut(omitted),
      ),
      h(
        "section",
        {},
        h("h3", {}, "Lineage"),
        h("div", { class: "graph", tabindex: 0, style: `--width: ${width}px` }, drawing),
        leftOut(omitted + graph.omitted),
      ),
    ),
  );
}
