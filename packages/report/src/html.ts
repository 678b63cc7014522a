import { visible } from "@chaincaps/core";
import type { Element } from "./graph/element.ts";

function escape(text: string): string {
  return visible(text).replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
}

/** The only place where markup is made. Every text and attribute value is escaped here. */
export function toHtml(node: Element | string): string {
  if (typeof node === "string") return escape(node);
  const attributes = Object.entries(node.attributes)
    .map(([name, value]) => ` ${name}="${escape(String(value))}"`)
    .join("");
  return `<${node.tag}${attributes}>${node.children.map(toHtml).join("")}</${node.tag}>`;
}
