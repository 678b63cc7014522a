import type { Source } from "@chaincaps/core";
import { describeState, isStopped, reachedModel, type Tone, type TracedCall } from "./calls.ts";
import { mostTelling } from "./selection.ts";

export interface GraphNode {
  readonly id: string;
  readonly type: "source" | "call" | "destination";
  readonly name: string;
  readonly caption: string;
  tone?: Tone;
}

export interface GraphEdge {
  readonly from: string;
  readonly to: string;
  /** The origins whose data may travel along it. */
  readonly carries: ReadonlySet<string>;
  tone?: Tone;
  /** The data did not get through. */
  readonly cut?: boolean;
}

export interface LineageGraph {
  readonly nodes: readonly GraphNode[];
  readonly edges: readonly GraphEdge[];
  /** The number of calls that were left out to keep it readable. */
  readonly omitted: number;
}

const MOST_CALLS = 24;
const MOST_PER_CALL = 3;

const originsOf = (sources: readonly Source[]) => sources.map(({ origin }) => origin);

const hasRead = ({ lineage }: TracedCall) => lineage.some(({ origin }) => origin !== "prompt");

/** The blamed items first, cut to a readable number. */
function leading<T>(items: readonly T[], blamed: (item: T) => boolean) {
  const sorted = [...items.filter(blamed), ...items.filter((item) => !blamed(item))];
  const length = sorted.length > MOST_PER_CALL ? MOST_PER_CALL - 1 : MOST_PER_CALL;
  return { shown: sorted.slice(0, length), rest: sorted.slice(length) };
}

class GraphBuilder {
  readonly nodes = new Map<string, GraphNode>();
  readonly edges: GraphEdge[] = [];
  #drawn: TracedCall[] = [];
  readonly #blamed: ReadonlySet<string | undefined>;

  constructor(calls: readonly TracedCall[]) {
    const reasons = calls.filter(isStopped).flatMap((call) => call.reasons);
    this.#blamed = new Set(reasons.map(({ source }) => source?.origin));
  }

  add(call: TracedCall): void {
    const { tone, text } = describeState(call);
    const id = `call ${call.id}`;
    // A lineage empties only by a reset, and no call from before one feeds a later call.
    if (!isStopped(call) && !hasRead(call) && this.#drawn.some(hasRead)) this.#drawn = [];
    this.#node({ id, type: "call", name: call.tool, caption: text, tone });
    // A read that was refused brings nothing in, so only its reason names the source.
    const refused = call.reasons.flatMap(({ source, through }) =>
      source && through !== "conversation" ? [source] : [],
    );
    this.#sources(id, [...call.origins, ...refused, ...this.#inherit(id, call)]);
    this.#destinations(id, call);
    if (isStopped(call)) {
      for (const { source } of call.reasons) if (source) this.#blame(id, source.origin, tone);
    }
    this.#drawn.push(call);
  }

  #node(node: GraphNode): void {
    this.nodes.set(node.id, node);
  }

  /** Links the fewest earlier calls that account for the lineage, and returns what none does. */
  #inherit(id: string, call: TracedCall): Source[] {
    const open = new Map(call.lineage.map((source) => [source.origin, source]));
    for (const earlier of this.#drawn.toReversed()) {
      if (!reachedModel(earlier) || !earlier.origins.some(({ origin }) => open.has(origin)))
        continue;
      const carries = new Set(originsOf([...earlier.origins, ...earlier.lineage]));
      this.edges.push({ from: `call ${earlier.id}`, to: id, carries });
      for (const origin of carries) open.delete(origin);
    }
    return [...open.values()];
  }

  #sources(to: string, sources: readonly Source[]): void {
    const unique = [...new Map(sources.map((source) => [source.origin, source])).values()];
    const { shown, rest } = leading(unique, ({ origin }) => this.#blamed.has(origin));
    for (const { origin } of shown) {
      // Each call has its own copy, or a source that is read twice would cross the picture.
      const id = `source of ${to} ${origin}`;
      this.#node({ id, type: "source", name: origin, caption: "source" });
      this.edges.push({ from: id, to, carries: new Set([origin]) });
    }
    if (rest.length === 0) return;
    const id = `sources of ${to}`;
    this.#node({ id, type: "source", name: `${rest.length} more`, caption: "sources" });
    this.edges.push({ from: id, to, carries: new Set(originsOf(rest)) });
  }

  #destinations(from: string, call: TracedCall): void {
    const { tone } = describeState(call);
    const cut = call.enforced && !call.records.some(({ executed }) => executed);
    const read = new Set(originsOf(call.origins));
    const blamed = new Set(call.reasons.map(({ destination }) => destination));
    // A fetch that went through reads and writes one place, which is drawn once, as a source.
    const written = call.destinations.filter((name) => call.state !== "allowed" || !read.has(name));
    const { shown, rest } = leading(written, (name) => blamed.has(name));
    const caption = cut ? "not reached" : "destination";
    const names = rest.length > 0 ? [...shown, `${rest.length} more`] : shown;
    for (const name of names) {
      const id = `destination of ${from} ${name}`;
      this.#node({ id, type: "destination", name, caption, tone });
      this.edges.push({ from, to: id, carries: read, tone, cut });
    }
  }

  /** Colours the way from `origin` to a stopped call. */
  #blame(id: string, origin: string, tone: Tone): void {
    const reached = new Set([id]);
    for (const to of reached) {
      for (const edge of this.edges) {
        if (edge.to !== to || !edge.carries.has(origin)) continue;
        if (edge.tone !== "bad") edge.tone = tone;
        const from = this.nodes.get(edge.from);
        if (from?.type === "source" && from.tone !== "bad") from.tone = tone;
        reached.add(edge.from);
      }
    }
  }
}

/**
 * How data may have moved in one conversation: from sources, through calls, to destinations. The
 * way from a source to a call that it stopped has that call's tone.
 *
 * @example
 * const { nodes, edges } = lineageGraph(traceCalls(decisions));
 */
export function lineageGraph(calls: readonly TracedCall[]): LineageGraph {
  const shown = mostTelling(calls, MOST_CALLS);
  const builder = new GraphBuilder(shown);
  for (const call of shown) builder.add(call);
  const { nodes, edges } = builder;
  return { nodes: [...nodes.values()], edges, omitted: calls.length - shown.length };
}
