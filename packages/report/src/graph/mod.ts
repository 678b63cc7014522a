export { type CallState, describeState, type Tone, traceCalls, type TracedCall } from "./calls.ts";
export { drawLineage } from "./draw.ts";
export type { Element as DrawnElement } from "./element.ts";
export { type GraphEdge, type GraphNode, type LineageGraph, lineageGraph } from "./model.ts";
export { lineageStyles } from "./styles.ts";
