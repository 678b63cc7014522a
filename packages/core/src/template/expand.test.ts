import { expect, test } from "vitest";
import { expand } from "./expand.ts";
import { NO_RESULT } from "./hole.ts";
import { parseTemplate } from "./parse.ts";
import { itemsOf } from "./result.ts";

function names(template, args, result: unknown = NO_RESULT) {
  try {
    return expand(
      parseTemplate(template),
      { args, result },
      { kinds: new Map(), files: undefined },
    ).map(({ region }) => region.text);
  } catch (error) {
    return error.code;
  }
}

const [MISSING, AMBIGUOUS] = ["missing-argument", "ambiguous-argument"];

test.each([
  ["k:{a.b}", { a: [{ b: "x" }, { b: ["y", 7] }] }, ["k:x", "k:y", "k:7"]],
  [
    "k:{r.o}/{r.n}",
    {
      r: [
        { o: "a", n: "1" },
        { o: "b", n: "2" },
      ],
    },
    ["k:a/1", "k:b/2"],
  ],
  ["k:{a}/{b}", { a: ["x", "y"], b: "1" }, ["k:x/1", "k:y/1"]],
  ["k:{a}", {}, MISSING],
  ["k:{a}", { a: null }, MISSING],
  ["k:{a}", { a: [] }, MISSING],
  ["k:{a}", { a: ["x", ""] }, MISSING],
  ["k:{toString}", {}, MISSING],
  ["k:{a?}", { a: "" }, []],
  ["k:{a?}", { a: ["x", null] }, ["k:x"]],
  ["k:{a?}", { a: { b: "x" } }, AMBIGUOUS],
  ["k:{a.b?}", { a: "x" }, AMBIGUOUS],
  ["k:{a.b ?? *}", { a: "x" }, AMBIGUOUS],
  ["k:{bcc?}", { BCC: "x" }, AMBIGUOUS],
  ["k:{file_id?}", { fileId: "x" }, AMBIGUOUS],
  ["k:{a}", { a: 2 ** 53 }, AMBIGUOUS],
  ["k:{a ?? b ?? *}", { b: "y" }, ["k:y"]],
  ["k:{a ?? b ?? *}", {}, ["k:*"]],
  ['k:{a}/{b ?? "main"}', { a: "x" }, ["k:x/main"]],
  ["k:{a}/{b ?? *}", { a: "x" }, ["k:x/*"]],
  ["k:{a}/{b... ?? *}", { a: "x" }, ["k:x/**"]],
  ["k:{a}", { a: "*" }, ["k:\\*"]],
  ["k:{a}/{b}", { a: "x", b: "y/z" }, AMBIGUOUS],
  ["k:{a}/{b...}", { a: "x", b: "y/z" }, ["k:x/y/z"]],
  ["k:{a}/{b...}", { a: "x/w", b: "y" }, AMBIGUOUS],
  ["url:{a|links}", { a: "no link" }, []],
  ["url:{a|links}", { a: "x\nhttps://a.test/b\ny" }, ["url:https://a.test/b"]],
  [
    "url:{a?|values|links}",
    { a: { deep: [{ text: "https://a.test/b" }] } },
    ["url:https://a.test/b"],
  ],
  ["url:{a|values|links}", { a: '["\\u0068ttps://a.test/b"]' }, ["url:https://a.test/b"]],
  ["url:https://{host}", { host: "a.test" }, ["url:https://a.test/**"]],
  ["url:https://{sub}.corp.test/x", { sub: "evil.test#" }, AMBIGUOUS],
  ["url:https://a.test/{p}", { p: "x?/../../admin" }, AMBIGUOUS],
  ["url:https://a.test/{p}", { p: "x?y=1" }, ["url:https://a.test/x"]],
  ["url:https://a.test/s?q={q}", { q: "[1] \\ two\nlines " }, ["url:https://a.test/s"]],
  ["file:/srv/{name}", { name: "/tmp/x" }, AMBIGUOUS],
  ["file:/srv{name}", { name: "/tmp/x" }, ["file:/srv/tmp/x"]],
  ["k:{id}", { id: "a", _id: "b" }, ["k:a"]],
  ["url:https://a.test/u/{id}", { id: "../admin" }, ["url:https://a.test/admin"]],
  ["url:{u}/**", { u: "https://a.test/x?y=" }, ["url:https://a.test/**"]],
  ["k:{a}", { a: Array.from({ length: 2001 }, (_, at) => at) }, "limit-exceeded"],
  ["k:{a}", { a: "x/".repeat(300) }, "limit-exceeded"],
])("%s with %j", (template, args, expected) => expect(names(template, args)).toEqual(expected));

test.each([
  [NO_RESULT, ["k:*/7"]],
  [{ owner: "ann" }, ["k:ann/7"]],
  [{ owner: [] }, ["k:*/7"]],
  [{}, ["k:*/7"]],
  ["prose", ["k:*/7"]],
  [{ owner: "a/b" }, ["k:*"]],
  [{ owner: ".." }, ["k:*"]],
])("a result hole with %o", (result, expected) =>
  expect(names("k:{result.owner}/{id}", { id: 7 }, result)).toEqual(expected),
);

test.each(["k:{result.hits}", "k:{result.hits.a}/{result.hits.b}"])(
  "an empty list names nothing for %s",
  (template) => {
    expect(names(template, {}, { hits: [] })).toEqual([]);
  },
);

const block = (text) => ({ type: "text", text });
test.each([
  ['[{"a":1},{"a":2}]', [{ a: 1 }, { a: 2 }]],
  [{ content: [block('{"a":1}'), block("prose")] }, [{ a: 1 }, "prose"]],
  [{ content: [block("prose")], structuredContent: { a: 1 } }, [{ a: 1 }]],
  [{ content: [block('{"a":2}')], structuredContent: { a: 1 } }, [{ a: 1 }, { a: 2 }]],
  [{ content: [block('[{"a":1}]')], structuredContent: { result: [{ a: 1 }] } }, [{ a: 1 }]],
  [[block('{"a":1}')], [{ a: 1 }]],
  // A record that only resembles an envelope must not let its text speak for it.
  [{ a: 1, content: [block('{"a":2}')] }, [{ a: 1, content: [block('{"a":2}')] }]],
])("the items of %j", (result, items) => expect(itemsOf(result)).toEqual(items));
