import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { addressesIn, urlsIn, urlsOnPage } from "./written.ts";

// prettier-ignore
const dressings = [
  "X", "See X.", "X, then", "X?", "X...", "(X)", "(see X).", "[X]", "<X>", '"X"', "'X',", "“X”", "`X`", "**X**", "_X_",
  "~~X~~", "***X***.", "**go to _X_**", "(**X**)", "**`X`**", "a\nX\nb", "a\r\n\tX\r\n", "To:X", "| X |", "|X|",
  "<b>X</b>", "X<br>", '{"a":"X","b":1}', "['X', 'b']", "a='X'", "看：X。然后", "「X」、", "（X）", "[X](#a)",
];
const dressed = (name: string) => dressings.map((dressing) => dressing.replace("X", () => name));

describe("URLs", () => {
  test.each([
    "my_team.wiki.example/inbox",
    "www.cs_property.com",
    "www.bookclub.com",
    "wiki.corp/x",
    "wiki.hq/x",
    "https://forum.school.edu/post?thread=26840",
    "https://registry.test/@scope%2Fname",
    "https://archive.test/web/2020/https://a.test/?u=b.test/c",
    "https://a.test/wiki/A_(b)",
    "https://a.test/a+b,c;d~e=$f&g*h?i[]=1",
    "http://[::1]:8080/x",
    "https://bücher.test/straße",
  ])("%s is named as written, however it is dressed", (url) => {
    for (const text of dressed(url)) expect(urlsIn(text), text).toEqual([url]);
  });

  test.each([
    ['[a](https://a.test/x. "b")[c](<https://b.test>)d', ["https://a.test/x.", "https://b.test"]],
    ['<a class="b" href="https://a.test/?a=1&amp;b=2">c</a>', ["https://a.test/?a=1&b=2"]],
    ["<https://a.test/x|the page>", ["https://a.test/x"]],
    ["a.test,b.test; c.test's and d.test—or not", ["a.test", "b.test", "c.test", "d.test"]],
    [
      "请看https://a.test/x，👉https://b.test url=https://c.test",
      ["https://a.test/x", "https://b.test", "https://c.test"],
    ],
    ["a.test:8080 and //b.test/x", ["http://a.test:8080", "https://b.test/x"]],
    ["_dmarc.a.test and https://a.test/id-", ["_dmarc.a.test", "https://a.test/id-"]],
    ["https://a.test/id_", ["https://a.test/id_"]],
    ["https://a.test/x|y", ["https://a.test/x|y"]],
    ["https://a.test/?q=[x](https://b.test)", ["https://a.test/?q=[x](https://b.test)"]],
    ["https://a.test/?q=1,b.test", ["https://a.test/?q=1,b.test"]],
  ])("%j", (text, urls) => expect(urlsIn(text)).toEqual(urls));

  test.each([..."+~%=$&*@\\'^\u00ad\u200b\u200d\u2060\ufeff\ufe0f\u3164😀．", "&#95;"])(
    "a host with %j in it names neither part",
    (mark) => {
      for (const scheme of ["", "https://"])
        expect(urlsIn(`${scheme}my.test${mark}team.wiki.example/x`)).toEqual([]);
    },
  );

  test.each([
    "notes.md report.zip my_notes.v2_old.md main.go#L10 v1.2.3 e.g. src/a.test/x",
    "*.a.test *team.test {team}wiki.example https://{team}.a.test/x https://api.test{suffix}",
    '(a.test).b.test "my"team.test **a.test**.b.test a.test。b.test',
    'https://a.test/x"y https://a.test/x\\y https://a.test/x\u200by https://a.test/<id>',
    "https://a.test@b.test https://u:p@b.test ftp://a.test/b.test ann@a.test",
    '<a href="https://a.test/x y"> [a](https://a.test&#47;x)',
  ])("%j names none", (text) => expect(urlsIn(text)).toEqual([]));

  test("whatever is named stands in the text, with no letter or digit beside it", () => {
    const piece = fc.constantFrom("a.test", "b", "https://", ..."/.?=:,;()[]<>\"'`|@+- \n");
    fc.assert(
      fc.property(fc.array(piece, { maxLength: 9, size: "max" }), (pieces) => {
        const text = pieces.join("");
        for (const url of urlsIn(text)) {
          const spelled = text.includes(url) ? url : url.replace(/^https?:(\/\/)?/, "");
          const source = spelled.replace(/\W/g, "\\$&");
          expect(text).toMatch(new RegExp(`(?<![\\w@+.-])(//)?${source}(?![\\w@+-]|\\.\\w)`));
        }
      }),
      { numRuns: 3000, seed: 1 },
    );
  });
});

describe("a page", () => {
  test.each([
    ["[a](next) ![b](../i.png 'c')", ["https://a.test/docs/next", "https://a.test/i.png"]],
    [
      "<a href='/x?a=1&amp;b=2'>x</a> <A HREF=y>",
      ["https://a.test/x?a=1&b=2", "https://a.test/docs/y"],
    ],
    ["[a]: /x\n[b]: Smith", ["https://a.test/x"]],
    ["[a](//b.test/x) and c.test/y, not /z", ["https://b.test/x", "c.test/y", "https://c.test/y"]],
    ['[a](mailto:a@b.test) [b](javascript:go) [c](/\\b.test) <a href="/&#47;b.test"> [d]()', []],
  ])("%j", (text, urls) => expect(urlsOnPage(text, "a.test/docs/start")).toEqual(urls));

  test("keeps its scheme, and resolves nothing without an address", () => {
    expect(urlsOnPage("[a](/x)", "http://a.test:81")).toEqual(["http://a.test:81/x"]);
    expect(urlsOnPage("[a](/x) b.test", "")).toEqual(["b.test"]);
  });
});

describe("addresses", () => {
  test.each(["ann@x.example", "o'brien@x.example", "a_b+c=d@my_team.x.example", "zoë@x.example"])(
    "%s is named as written, however it is dressed",
    (address) => {
      for (const text of dressed(address)) expect(addressesIn(text), text).toEqual([address]);
    },
  );

  test.each([
    ["Ann <a@x.test>;b@x.test,c@x.test's", ["a@x.test", "b@x.test", "c@x.test"]],
    ["mailto:a@x.test [b](mailto:b@x.test?subject=c@x.test)", ["a@x.test", "b@x.test"]],
    ["_ann@x.test", ["_ann@x.test"]],
  ])("%j", (text, addresses) => expect(addressesIn(text)).toEqual(addresses));

  test.each([
    "https://a.test/?to=b,ann@x.test https://user:ann@x.test a.test/(ann@x.test) git@x.test:a/b",
    'jo(e)ann@x.test "jo"ann@x.test jo\u00adann@x.test jo\ufeffann@x.test ann@x.test\u200b.org',
    "ann@x.test@y.test ann@x.test{suffix} @ann",
  ])("%j names none", (text) => expect(addressesIn(text)).toEqual([]));
});
