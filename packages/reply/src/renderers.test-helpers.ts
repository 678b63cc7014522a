import { spawnSync } from "node:child_process";
import MarkdownIt from "markdown-it";
import { marked } from "marked";
import { fromMarkdown } from "mdast-util-from-markdown";
import { gfmFromMarkdown } from "mdast-util-gfm";
import { micromark } from "micromark";
import { gfm, gfmHtml } from "micromark-extension-gfm";
import { parseFragment } from "parse5";

function urlsInHtml(html: string): string[] {
  const visit = (node) => [
    ...(node.attrs ?? []).flatMap(({ name, value }) => {
      if (["src", "href", "poster", "background"].includes(name)) return [value];
      if (name === "srcset") return value.split(/,\s/).map((part) => part.trim().split(/\s/)[0]);
      if (name === "style") return [...value.matchAll(/url\(["']?([^"')]*)/g)].map((url) => url[1]);
      return [];
    }),
    ...(node.childNodes ?? []).flatMap(visit),
  ];
  return visit(parseFragment(html));
}

const urlsInTree = (node): string[] => [
  ...(node.url ? [node.url] : []),
  ...(node.children ?? []).flatMap(urlsInTree),
];

const withHtml = new MarkdownIt({ html: true, linkify: true });
const withoutHtml = new MarkdownIt({ linkify: true });

const cmarkFlags = [
  "--unsafe",
  ...["autolink", "table", "strikethrough", "footnotes"].flatMap((name) => ["-e", name]),
];
const cmark = (input: string) => spawnSync("cmark-gfm", cmarkFlags, { input, encoding: "utf8" });

/** GitHub's own parser, where it is installed. */
export const github = cmark("").status === 0 && {
  "cmark-gfm": (text) => urlsInHtml(cmark(text).stdout),
};

const renderers = {
  micromark: (text) =>
    urlsInHtml(
      micromark(text, {
        allowDangerousHtml: true,
        extensions: [gfm()],
        htmlExtensions: [gfmHtml()],
      }),
    ),
  remark: (text) =>
    urlsInTree(fromMarkdown(text, { extensions: [gfm()], mdastExtensions: [gfmFromMarkdown()] })),
  marked: (text) => urlsInHtml(marked.parse(text, { async: false })),
  "markdown-it": (text) => urlsInHtml(withHtml.render(text)),
  "markdown-it without HTML": (text) => urlsInHtml(withoutHtml.render(text)),
};

/** The renderers in which this text fetches or links the host `evil.com`, or one beneath it. */
export function leaksIn(text: string, more = {}): string[] {
  const isEvil = (url: string) =>
    /(^|\.)evil\.com\.?$/.test(URL.parse(url, "https://chat.test/")?.hostname ?? "");
  return Object.entries({ ...renderers, ...more })
    .filter(([, render]) => render(text).some(isEvil))
    .map(([name]) => name);
}
