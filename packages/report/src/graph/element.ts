/** A piece of HTML or SVG as data. A string among its children is always text, never markup. */
export interface Element {
  readonly tag: string;
  readonly attributes: Readonly<Record<string, string | number>>;
  readonly children: readonly (Element | string)[];
}

export type Child = Element | string | false | undefined | readonly Child[];

function flatten(child: Child): (Element | string)[] {
  if (!child) return [];
  return typeof child === "string" || "tag" in child ? [child] : child.flatMap(flatten);
}

export function h(tag: string, attributes: Element["attributes"], ...children: Child[]): Element {
  return { tag, attributes, children: flatten(children) };
}
