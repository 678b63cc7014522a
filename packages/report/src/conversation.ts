import { describeState, isStopped, mostTelling, type TracedCall } from "./graph/calls.ts";
import { drawLineage } from "./graph/draw.ts";
import { type Element, h } from "./graph/element.ts";
import { lineageGraph } from "./graph/model.ts";
import { badge, clock, count, names, note, ruleName } from "./parts.ts";

const MOST_STEPS = 200;
const MOST_REASONS = 4;
/** A wider graph goes under its timeline. In pixels. */
const WIDEST_COLUMN = 720;

function step(call: TracedCall): Element {
  const { tone, text } = describeState(call);
  const { code } =
    call.records.find(({ verdict }) => verdict === "deny") ?? call.records.at(-1) ?? {};
  const approver = call.records.findLast(({ approval }) => approval?.approver)?.approval?.approver;
  const child = call.records.find((record) => record.child)?.child;
  const origins = call.origins.map(({ origin }) => origin);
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
    origins.length > 0 && note("from ", names(origins)),
    call.destinations.length > 0 && note("to ", names(call.destinations)),
    child && note("in the isolated conversation ", names([child])),
    call.reasons
      .slice(0, MOST_REASONS)
      .map(({ message, source }) =>
        h("p", { class: "reason" }, message, source && [" Rule: ", ruleName(source.rule)]),
      ),
    call.reasons.length > MOST_REASONS &&
      note(`And ${count(call.reasons.length - MOST_REASONS, "more reason")}.`),
  );
}

/** One conversation: its timeline beside its graph. */
export function conversationSection(id: string, calls: readonly TracedCall[], open: boolean) {
  const graph = lineageGraph(calls);
  const drawing = drawLineage(graph);
  const width = Number(drawing.attributes.width);
  const steps = mostTelling(calls, MOST_STEPS);
  const leftOut = (amount: number) =>
    amount > 0 && note(`Left out: ${count(amount, "call")}. Stopped calls are kept first.`);
  const stopped = Map.groupBy(calls.filter(isStopped), (call) => describeState(call).text);
  return h(
    "details",
    { class: "card conversation", ...(open && { open: "" }) },
    h(
      "summary",
      {},
      h("strong", {}, id),
      h("span", { class: "muted" }, count(calls.length, "call")),
      [...stopped].map(
        ([text, group]) =>
          group[0] && badge(describeState(group[0]).tone, `${group.length} ${text}`),
      ),
    ),
    h(
      "div",
      { class: width > WIDEST_COLUMN ? "columns wide" : "columns" },
      h(
        "section",
        {},
        h("h3", {}, "Timeline"),
        h("ol", { class: "timeline" }, steps.map(step)),
        leftOut(calls.length - steps.length),
      ),
      h(
        "section",
        {},
        h("h3", {}, "Lineage"),
        h("div", { class: "graph", tabindex: 0, style: `--width: ${width}px` }, drawing),
        leftOut(graph.omitted),
      ),
    ),
  );
}
