import {
  drawLineage,
  type DrawnElement,
  lineageGraph,
  type TracedCall,
} from "@chaincaps/report/graph";
import { createElement, type CSSProperties, type ReactNode, useMemo, useState } from "react";

function toReact(node: DrawnElement | string): ReactNode {
  if (typeof node === "string") return node;
  const { class: className, ...attributes } = node.attributes;
  return createElement(node.tag, { className, ...attributes }, ...node.children.map(toReact));
}

function showModal(dialog: HTMLDialogElement | null): void {
  dialog?.showModal();
}

function Enlarged({ drawing, onClose }: { drawing: DrawnElement; onClose: () => void }) {
  return (
    <dialog ref={showModal} className="card" aria-label="Lineage, enlarged" onClose={onClose}>
      <header>
        <h3>Lineage</h3>
        <span className="actions">
          <button onClick={({ currentTarget }) => currentTarget.closest("dialog")?.close()}>
            Close
          </button>
        </span>
      </header>
      <div className="graph" tabIndex={0}>
        {toReact(drawing)}
      </div>
    </dialog>
  );
}

export function Lineage({ calls }: { calls: readonly TracedCall[] }) {
  const [enlarged, setEnlarged] = useState(false);
  const graph = useMemo(() => lineageGraph(calls), [calls]);
  const drawing = useMemo(() => drawLineage(graph), [graph]);
  const size = { "--width": drawing.attributes.width, "--height": drawing.attributes.height };
  return (
    <section className="card grow" aria-label="Lineage">
      <header>
        <h3>Lineage</h3>
        <span className="muted">
          {graph.omitted > 0 ? `${graph.omitted} calls left out` : "how data may have moved"}
        </span>
        <span className="actions">
          <button disabled={calls.length === 0} onClick={() => setEnlarged(true)}>
            Enlarge
          </button>
        </span>
      </header>
      {calls.length > 0 ? (
        <div className="graph" style={size as CSSProperties} tabIndex={0}>
          {toReact(drawing)}
        </div>
      ) : (
        <p className="empty">
          Each call of the guarded agent appears here, with the data that fed it.
        </p>
      )}
      {enlarged && <Enlarged drawing={drawing} onClose={() => setEnlarged(false)} />}
    </section>
  );
}
