/**
 * The CSS of a drawn graph, with the colours that it uses as variables on `:root`. They follow the
 * page's `color-scheme`.
 */
export const lineageStyles = `
:root {
  --page: light-dark(#f5f6f8, #0d1016);
  --card: light-dark(#ffffff, #151a22);
  --inset: light-dark(#f2f4f7, #1d232e);
  --border: light-dark(#dfe3ea, #2a3240);
  --ink: light-dark(#151a24, #e7eaf0);
  --muted: light-dark(#5a6475, #9aa5b6);
  --accent: light-dark(#4338ca, #a9b2ff);
  --good: light-dark(#0a7047, #5ad6a0);
  --warn: light-dark(#8f5400, #f5c15c);
  --bad: light-dark(#bf2233, #ff8f98);
  --mono: ui-monospace, "SF Mono", Menlo, Consolas, "Liberation Mono", monospace;
}
.good { --tone: var(--good); }
.warn { --tone: var(--warn); }
.bad { --tone: var(--bad); }
.lineage { --tone: var(--muted); display: block; margin: 0 auto; }
.lineage rect {
  fill: color-mix(in srgb, var(--tone) 9%, var(--card));
  stroke: color-mix(in srgb, var(--tone) 55%, var(--card));
}
.lineage .call rect { fill: var(--card); stroke-width: 1.5; }
.lineage text { text-anchor: middle; }
.lineage .caption {
  fill: var(--tone); font-size: 9px; font-weight: 700; letter-spacing: 0.06em; text-transform: uppercase;
}
.lineage .name { fill: var(--ink); font: 12px var(--mono); }
.lineage .line { fill: none; stroke: var(--tone); stroke-width: 1.25; }
.lineage :is(.bad, .warn) .line { stroke-width: 2; }
.lineage .cut .line { stroke-dasharray: 3 3; }
.lineage .arrow, .lineage circle { fill: var(--tone); }
.lineage .mark { stroke: var(--card); stroke-width: 1.8; stroke-linecap: round; }
`;
