export const renderers = ["any", "markdown", "github", "slack"] as const;

/**
 * Who turns a text into links. `markdown` and `github` are one behaviour, CommonMark with GitHub's
 * autolinks, which of bare names links only `www.` ones. `any` adds the clients that link others.
 * `slack` is `any`, except that the bar of `<url|label>` ends the URL, which in Markdown it does not.
 */
export type Renderer = (typeof renderers)[number];

/** A name that we do not know, from untyped code, gets the widest reading. */
export function isMarkdown(renderer: Renderer | undefined): boolean {
  return renderer === "markdown" || renderer === "github";
}

/** Whether a fence with this info string is drawn. A drawing can hold an image or a link. */
export function isDrawn(info: string): boolean {
  // An entity could spell any of the names.
  return /^\s*(?:mermaid|math\b|geojson|topojson|stl\b|\S*&)/i.test(info);
}
