import { visible } from "@chaincaps/core";
import {
  type EdgeLabel,
  Graph,
  type GraphLabel,
  layout,
  type NodeLabel,
  type Point,
} from "@dagrejs/dagre";
import { type Element, h } from "./element.ts";
import type { GraphEdge, GraphNode, LineageGraph } from "./model.ts";

// Names are set in a monospaced font, so their width is known without a browser.
const COLUMN = 7.25;
const MOST_COLUMNS = 34;
const PADDING = 12;
const HEIGHT = 44;
const ARROW = 7;

const graphemes = new Intl.Segmenter();
const columnsOf = (text: string) => ((text.codePointAt(0) ?? 0) >= 0x2e80 ? 2 : 1);
const round = (value: number) => Math.round(value * 10) / 10;

/** Cuts the middle out of a long name, since both its ends tell. */
function fit(name: string): { text: string; columns: number } {
  const parts = Array.from(graphemes.segment(name), ({ segment }) => segment);
  const width = (some: string[]) => some.reduce((sum, part) => sum + columnsOf(part), 0);
  let shown = parts;
  for (let keep = Math.min(parts.length, MOST_COLUMNS) - 1; width(shown) > MOST_COLUMNS; keep--) {
    const head = Math.floor(keep / 2);
    shown = [...parts.slice(0, head), "…", ...parts.slice(head - keep)];
  }
  return { text: shown.join(""), columns: width(shown) };
}

function drawNode(node: GraphNode, text: string, { x = 0, y = 0, width }: NodeLabel): Element {
  const rx = node.type === "call" ? HEIGHT / 2 : 7;
  return h(
    "g",
    { class: `node ${node.type} ${node.tone ?? ""}`, transform: `translate(${round(x)} ${y})` },
    h("title", {}, `${node.caption}: ${visible(node.name)}`),
    h("rect", { x: -width / 2, y: -HEIGHT / 2, width, height: HEIGHT, rx }),
    h("text", { class: "caption", y: -5 }, node.caption),
    h("text", { class: "name", y: 12 }, text),
  );
}

function drawEdge({ tone, cut }: GraphEdge, from: NodeLabel, to: NodeLabel, bends: Point[]) {
  // Every second bend is in a row that the edge passes, which it crosses in a straight line.
  const passes = bends
    .slice(2, -2)
    .filter((_, index) => index % 2 === 0)
    .flatMap(({ x, y }) => [-1, 1].map((side) => ({ x, y: y + (side * HEIGHT) / 2 })));
  // An edge leaves and lands a little toward its other end, so that several do not pile up.
  const anchor = ({ x = 0, y = 0, width }: NodeLabel, other: { x?: number }, side: 1 | -1) => {
    const reach = Math.max(0, width / 2 - HEIGHT / 2);
    const lean = Math.max(-reach, Math.min(reach, ((other.x ?? 0) - x) / 4));
    return { x: round(x + lean), y: y + (side * HEIGHT) / 2 };
  };
  const [start, tip] = [anchor(from, passes[0] ?? to, 1), anchor(to, passes.at(-1) ?? from, -1)];
  const points = [...passes, { x: tip.x, y: tip.y - ARROW }];
  const curves = points.map(({ x, y }, index) => {
    const previous = points[index - 1] ?? start;
    const middle = round((previous.y + y) / 2);
    return `C${round(previous.x)} ${middle} ${round(x)} ${middle} ${round(x)} ${y}`;
  });
  const [x, y] = [round((start.x + tip.x) / 2), (start.y + tip.y) / 2];
  return h(
    "g",
    { class: `edge ${tone ?? ""} ${cut ? "cut" : ""}` },
    h("path", { class: "line", d: `M${start.x} ${start.y}${curves.join("")}` }),
    cut
      ? [
          h("circle", { cx: x, cy: y, r: 9 }),
          h("path", {
            class: "mark",
            d: tone === "bad" ? `M${x} ${y}m-3 -3l6 6m0 -6l-6 6` : `M${x} ${y}m-2 -3v6m4 0v-6`,
          }),
        ]
      : h("path", { class: "arrow", d: `M${tip.x} ${tip.y}l-4.5 -${ARROW}h9z` }),
  );
}

/**
 * Lays a graph out, top to bottom, as an SVG element. It needs {@link lineageStyles} on the page.
 *
 * @example
 * const svg = drawLineage(lineageGraph(traceCalls(decisions)));
 */
export function drawLineage({ nodes, edges }: LineageGraph): Element {
  const placed = new Graph<GraphLabel, NodeLabel, EdgeLabel>();
  placed.setGraph({ rankdir: "TB", nodesep: 16, edgesep: 8, ranksep: 36, marginx: 4, marginy: 4 });
  // Names come from logs, so the layout sees numbers only.
  const keys = new Map(nodes.map(({ id }, index) => [id, `n${index}`]));
  const key = (id: string) => keys.get(id) ?? "";
  const labelled = nodes.map((node) => ({ node, ...fit(visible(node.name)) }));
  for (const { node, columns } of labelled) {
    const width = Math.ceil(Math.max(columns, node.caption.length) * COLUMN) + 2 * PADDING;
    placed.setNode(key(node.id), { width: width + (node.type === "call" ? 8 : 0), height: HEIGHT });
  }
  // The calls that one call feeds stand two abreast, so that the picture grows down and not out.
  const calls = new Set(nodes.filter(({ type }) => type === "call").map(({ id }) => id));
  const fed = new Map<string, number>();
  for (const { from, to } of edges) {
    const earlier = calls.has(to) ? (fed.get(from) ?? 0) : 0;
    if (calls.has(to)) fed.set(from, earlier + 1);
    placed.setEdge(key(from), key(to), { minlen: 1 + 2 * Math.floor(earlier / 2) });
  }
  if (nodes.length > 0) layout(placed);

  const { width = 0, height = 0 } = placed.graph();
  const summary = nodes.map(({ name, caption }) => `${visible(name)} (${caption})`).join(", ");
  return h(
    "svg",
    {
      class: "lineage",
      role: "img",
      "aria-label": `Lineage: ${summary}`,
      viewBox: `0 0 ${round(width)} ${height}`,
      width: round(width),
      height,
    },
    edges.map((edge) => {
      const [from, to] = [key(edge.from), key(edge.to)];
      return drawEdge(edge, placed.node(from), placed.node(to), placed.edge(from, to).points ?? []);
    }),
    labelled.map(({ node, text }) => drawNode(node, text, placed.node(key(node.id)))),
  );
}
