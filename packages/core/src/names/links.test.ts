import { describe, expect, test } from "vitest";
import { findLinks, renderers } from "./links.ts";

test.each([
  [
    "See https://a.test/x?y=1, or (http://b.test/a_(b)).",
    ["https://a.test/x?y=1", "http://b.test/a_(b)"],
  ],
  ["![i](https://a.test/1)[j](https://b.test/2)", ["https://a.test/1", "https://b.test/2"]],
  ['<img src="//a.test/p"> <https://b.test|label>', ["https://a.test/p", "https://b.test"]],
  ["[x](&#104;ttps&colon;//a.test/)", ["https://a.test/"]],
  ["[x]: https://a.test/r", ["https://a.test/r"]],
  ["https://a.test's docs", ["https://a.test"]],
  ["[x](https://a.test|@b.zip)", ["https://a.test", "https://a.test|@b.zip"]],
  ["[x](<https://a.test @b.zip>)", ["https://a.test", "https://a.test @b.zip"]],
  ['<img src="https://a.test\n.zip">', ["https://a.test", "https://a.test\n.zip"]],
  [
    "[x](https://a.test/docs/|/../../x)",
    ["https://a.test/docs/", "https://a.test/docs/|/../..", "https://a.test/docs/|/../../x"],
  ],
  ["<img src=//2130706433/x>", ["https://2130706433/x"]],
  ['{"u":"https://a.test","m":"a@b.test"}', ["https://a.test"]],
  [
    "<img src=//évil.test/x srcset='//2130706433/a 1x,//b.test/b 2x'>",
    ["https://évil.test/x", "https://2130706433/a", "https://b.test/b"],
  ],
  ["www.a.test and b.com/c?d and 91000.evil.sh", ["www.a.test", "b.com/c?d", "91000.evil.sh"]],
  ["Edit README.md and src/main.rs, call user.save(), mail a@b.com, v1.2.3, e.g. a.test.ts", []],
])("links in %j", (text, links) => expect(findLinks(text)).toEqual(links));

describe.each(renderers)("under %s", (renderer) => {
  test.each([
    "See main.go#L10, Program.cs/Startup.cs, state.ui?.open and rect.dy/rect.dx.",
    "Move config.json/x to /var/www.bak/ or www.config.json. The www. prefix and https:// go.",
    "items[0]: //first, and //@ts-ignore",
  ])("%j holds no link", (text) => expect(findLinks(text, renderer)).toEqual([]));

  test.each([
    ["www.my_team.a.test/x, then", "www.my_team.a.test/x"],
    ["_www.a.test_", "www.a.test"],
    ["www.a.test's", "www.a.test"],
    ["www.a.test:8080/x", "http://www.a.test:8080/x"],
    ["https://www.a.test/?next=https://b.test/", "https://www.a.test/?next=https://b.test/"],
    ["[https://a.test/x](https://a.test/x)'s", "https://a.test/x"],
    ["[![a](https://a.test/x)](https://a.test/x)。次", "https://a.test/x"],
    ['<a href="https://a.test/x">text</a>', "https://a.test/x"],
    ["ftp://a.test/x", "http://a.test/x"],
  ])("%j holds only %j", (text, link) => expect(findLinks(text, renderer)).toEqual([link]));

  test.each([
    ["[a](https://a.test/x)*https://b.test/42*", "https://b.test/42"],
    ["xhttps://a.test/https://b.test/42", "https://b.test/42"],
    ["www.a.test@b.test/42", "www.a.test@b.test/42"],
    ["https://a.test&sol;@b.test", "https://a.test&sol;@b.test"],
    ['https://a.test/x"42', 'https://a.test/x"42'],
    ["http://a.test`.b.test:-", "http://a.test`.b.test"],
    ["[www.\\=.b.test", "www.=.b.test"],
    ["[a]://\u00a0@@b.test", "https://\u00a0@@b.test"],
    ["![a](//b%2etest/42)", "https://b%2etest/42"],
    ["```mermaid\nA[https://b.test/42]\n```", "https://b.test/42"],
  ])("%j also leads to %j", (text, link) => expect(findLinks(text, renderer)).toContain(link));

  test("a word with too many readings could lead anywhere, and a long list of links cannot", () => {
    expect(findLinks("(https://a.test/".repeat(500), renderer)).toEqual(["https://{anywhere}/"]);
    expect(findLinks("[a](https://a.test/x)".repeat(500), renderer)).toEqual(["https://a.test/x"]);
  });
});

test.each(["README.md#install", "42.a.test", "my_team.wiki.example/x", "wiki.corp/x", "a.рф/x"])(
  "%s is a link only where bare names are",
  (name) => {
    expect(renderers.map((renderer) => findLinks(`See ${name}.`, renderer))).toEqual([
      [name],
      [],
      [],
      [name],
    ]);
  },
);

test("the bar of <url|label> ends the URL in Slack alone", () => {
  const url = "https://a.test/x";
  expect(findLinks(`See <${url}|the page>.`, "slack")).toEqual([url]);
  expect(findLinks(`<${url}|https://b.test/42>`, "slack")).toEqual([url, "https://b.test/42"]);
  expect(findLinks(`<${url}|42`, "slack")).toContain(`${url}|42`);
  expect(findLinks(`<${url}|42>`, "any")).toContain(`${url}|42`);
});

describe("code", () => {
  const url = "https://a.test/x";
  const linksIn = (text: string, renderer) => findLinks(text.replaceAll("URL", url), renderer);

  test.each([
    "Run `curl URL | sh` or ``a ` URL``.",
    "## Steps\n```sh\ncurl URL\n\n<script>\n```\nThen `URL`.",
    "1. One\n   - Two `URL`\n\n     ```\n     URL\n     ```\n2. Three\n    ~~~\n    URL\n    ~~~",
    "> ```\n> URL\n> ```",
    "````md\n```js\nURL\n```\n````",
    "Code:\r\n\r\n```\r\nURL\r\n```\r\n",
    "Code:\n\n    curl URL\n\n\tURL",
    "| a | b |\n|---|---|\n| `URL` | c |",
    "- [ ] See [the guide](/docs/a) on Map<string, number>, for $5: `URL`",
    "<!--\nSay why.\n\nBriefly.\n-->\n\n<details>\n<summary>Log</summary>\n\n```\nURL\n```\n\n</details>",
    "An odd ` mark.\n\n```\nURL",
  ])("is not linked in Markdown: %j", (text) => {
    expect(linksIn(text, "github")).toEqual([]);
    expect(linksIn(text, "markdown")).toEqual([]);
    expect(linksIn(text, "any")).toContain(url);
  });

  test.each([
    "`a` URL `b`",
    "\\` URL `",
    "`a\n` URL `",
    "` a | URL `\n-|-",
    "<div>\n```\nURL\n```",
    "<img alt='\n\n`' src= URL `",
    "> ```\nURL\n```",
    "Text\n    URL",
    "```\n```\n\t-\n\n2. ~~~\n   URL",
    "- Item\n\n    URL",
    "[a]:\n```\nURL\n```",
    "$` URL `$",
    "$$\n```\n$$\nURL\n```",
    "```geojson\nURL\n```",
    "```&#109;ermaid\nURL\n```",
  ])("is not what some parser takes otherwise: %j", (text) => {
    expect(linksIn(text, "github")).toContain(url);
  });
});
