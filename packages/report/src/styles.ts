export const reportStyles = `
:root { color-scheme: light dark; --tone: var(--ink); }
* { box-sizing: border-box; }
body { margin: 0; background: var(--page); color: var(--ink); font: 14px/1.5 system-ui, "Liberation Sans", sans-serif; }
main { max-width: 1120px; margin: 0 auto; padding: 40px 20px 64px; overflow-wrap: anywhere; }
h1 { margin: 0; font-size: 28px; letter-spacing: -0.02em; }
h2 { margin: 36px 0 12px; font-size: 18px; }
h3, th, dt { margin: 0; color: var(--muted); font-size: 12px; font-weight: 600; }
p, .note { margin: 4px 0; }
code { padding: 1px 5px; border-radius: 4px; background: var(--inset); color: var(--ink); font: 12px var(--mono); }
:focus-visible { outline: 2px solid var(--accent); outline-offset: 2px; }
.brand { color: var(--accent); font-weight: 700; }
.muted { color: var(--muted); font-size: 13px; }
.card { border: 1px solid var(--border); border-radius: 10px; background: var(--card); }
.empty { margin-top: 24px; padding: 48px 16px; color: var(--muted); text-align: center; }
.badge, .notice { background: color-mix(in srgb, var(--tone) 11%, var(--card)); color: var(--tone); }
.badge { padding: 1px 9px; border-radius: 99px; font-size: 12px; font-weight: 600; }
.notice { margin: 12px 0; padding: 10px 14px; border-radius: 8px; }
.totals { display: grid; grid-template-columns: repeat(auto-fit, minmax(150px, 1fr)); gap: 12px; margin: 24px 0 0; }
.totals div { padding: 14px 16px; }
dd { margin: 0; color: var(--tone); font-size: 28px; font-weight: 700; }
table { width: 100%; border-spacing: 0; }
th, td { padding: 10px 14px; text-align: left; vertical-align: top; }
th { white-space: nowrap; }
td { border-top: 1px solid var(--border); }
td:nth-child(2) { white-space: nowrap; }
td:nth-child(1), td:nth-child(6) { min-width: 10em; }
.conversation { margin-bottom: 12px; }
summary { padding: 12px 16px; border-radius: 10px; cursor: pointer; }
summary > * { display: inline-block; margin-right: 10px; }
.more summary { padding: 2px 0; color: var(--accent); font-size: 13px; }
.actions td:nth-child(1) { white-space: nowrap; }
.actions td:nth-child(2) { white-space: normal; }
.columns { display: grid; grid-template-columns: 1fr 1fr; gap: 28px; padding: 16px; border-top: 1px solid var(--border); }
.columns section { min-width: 0; }
.graph { margin-top: 12px; overflow: auto; }
.graph svg { min-width: calc(var(--width) * 0.6); max-width: 100%; height: auto; }
.columns.wide { grid-template-columns: 1fr; }
.timeline { margin: 12px 0 0 5px; padding: 0; list-style: none; }
.timeline li { position: relative; padding: 0 0 16px 20px; border-left: 2px solid var(--border); }
.timeline li:last-child { padding-bottom: 0; border-color: transparent; }
.timeline li::before {
  content: ""; position: absolute; top: 0; left: -6px; width: 10px; height: 10px; border-radius: 50%; background: var(--tone);
}
.head { position: relative; top: -5px; display: flex; flex-wrap: wrap; align-items: baseline; gap: 2px 8px; margin: 0 0 -5px; }
.head time { margin-left: auto; font-variant-numeric: tabular-nums; }
.reason { font-size: 13px; }
@media (max-width: 800px) {
  main { padding: 24px 12px; }
  .totals { grid-template-columns: 1fr 1fr; }
  .columns { grid-template-columns: 1fr; }
  .head time { width: 100%; }
  thead { display: none; }
  tr { display: block; padding: 8px 0; }
  tr + tr { border-top: 1px solid var(--border); }
  td { display: grid; grid-template-columns: 8.5em 1fr; padding: 2px 14px; border: 0; }
  td:has(> :empty) { display: none; }
  td::before { content: attr(data-heading); color: var(--muted); }
}
@media print { .graph svg { min-width: 0; } }
`;
