import { describe, expect, test } from "vitest";
import { setUp } from "../guard.test-helpers.ts";

const AMBIGUOUS = "ambiguous-argument";
const odd = "https://git.example/projects/acme%2Fsite";

/** A conversation that has read something with this budget. */
async function after(budget, more = {}, options = {}) {
  const sources = { "db:*": budget, "url:*": "*", "file:*": "*", ...more.sources };
  const world = setUp({ ...more, sources }, options);
  await world.call("query", { table: "pay" });
  return world;
}

describe("a URL in doubt", () => {
  const paths = [
    odd,
    "https://git.example/web/https://news.example/a",
    "https://git.example/a/%252e%252e/b",
    "https://git.example/a/..;/b",
    "https://git.example/a\\b",
    "git.example/@acme%2fwidgets",
  ];
  const hosts = [
    "https://ann:pw@git.example/a",
    "https://git.example\\@out.example/",
    "https://git.example?\\@out.example/",
    "http://git.example:PORT/",
    "https://{tenant}.git.example/",
    "https:\\\\git.example/a",
  ];
  const others = [
    "file:\\\\\\srv\\a",
    "fi\tle:///etc/passwd",
    "\\\\srv.example\\a",
    "ann@git.example:a/b",
    "ftp://ann@git.example/a%2Fb",
    " https://git.example/a%2Fb",
  ];

  test.each([
    ["url:*", [...paths, ...hosts]],
    ["url:git.example", paths],
    ["url:git.example/projects/**", []],
  ])("under %s", async (grant, allowed) => {
    const { call } = await after(["display", grant]);
    for (const url of [...paths, ...hosts, ...others])
      expect([url, await call("fetch", { url })]).toEqual([
        url,
        allowed.includes(url) ? "ran" : AMBIGUOUS,
      ]);
  });

  test("meets every source of its host, and is not let back to itself", async () => {
    const sources = { "url:git.example/admin/**": "display", "url:vault.example/keys": [] };
    const { call } = setUp({ sources: { "url:*": "*", ...sources } });
    expect(await call("fetch", { url: odd })).toBe(AMBIGUOUS);
    expect(await call("fetch", { url: "https://vault.example//a" })).toBe(AMBIGUOUS);
    expect(await call("fetch", { url: "https://other.example//a" })).toBe("ran");
  });

  test("is named only exactly as spelled, and then still meets exceptions", async () => {
    const except = "url:wiki.example/admin/**";
    const { call, conversation } = await after({ allow: ["display", "url:$named"], except });
    await conversation.addUserMessage(`Open ${odd} and https://wiki.example/a%2Fb please.`);
    expect(await call("fetch", { url: odd })).toBe("ran");
    for (const url of [`${odd}?d=1`, `${odd}/x`, odd.toLowerCase(), "https://wiki.example/a%2Fb"])
      expect(await call("fetch", { url })).toBe(AMBIGUOUS);
    expect(await call("fetch", { url: "https://git.example/" })).toBe("budget-exceeded");
  });

  test("is vouched for only as spelled, also in a label", async () => {
    const tools = { list: { vouches: "url:{result.url}" } };
    const { call, open } = await after(["display", "file:*", "url:$known"], { tools });
    await call("list", {}, [{ url: odd }, { url: "https://ann@out.example/" }]);
    await call("write", { path: "/srv/draft" });
    const other = open("two");
    await other.call("read", { path: "/srv/draft" });
    for (const one of [call, other.call]) {
      expect(await one("fetch", { url: odd })).toBe("ran");
      expect(await one("fetch", { url: "https://git.example//x" })).toBe(AMBIGUOUS);
      expect(await one("fetch", { url: "https://git.example/x" })).toBe("budget-exceeded");
      expect(await one("fetch", { url: "https://ann@out.example/" })).toBe(AMBIGUOUS);
    }
  });

  test("an approval for the conversation opens no other spelling", async () => {
    const answers = [{ allow: true, scope: "conversation" }];
    const approve = () => answers.shift() ?? false;
    const { call } = await after({ allow: "display", ask: "url:*" }, {}, { approve });
    expect(await call("fetch", { url: odd })).toBe("ran");
    expect(await call("fetch", { url: "https://git.example//x" })).toBe("approval-refused");
  });

  test("in a variable grants nothing", async () => {
    const { call } = setUp(
      { sources: { "db:*": ["display", "url:${site}"] } },
      { vars: { site: "https://ann@git.example" } },
    );
    expect(await call("query", { table: "pay" })).toBe(AMBIGUOUS);
  });

  test("in a text needs every URL", async () => {
    const tools = { comment: { writes: "url:{body|links}" } };
    const [open, closed] = await Promise.all(
      ["url:*", "url:git.example"].map((grant) => after(["display", grant], { tools })),
    );
    for (const body of ["See https://a:b@git.example/x now", "[a](<https://git.example/x\ty>)"]) {
      expect(await open.call("comment", { body })).toBe("ran");
      expect(await closed.call("comment", { body })).toBe(AMBIGUOUS);
    }
  });
});

describe("JSON sent as text", () => {
  const text = JSON.stringify;
  const [ann, eve] = ["ann@corp.example", "eve@out.example"];
  const tools = {
    send: { writes: ["email:{message.to}", "email:{message.cc?}"] },
    post: { writes: "channel:{name}" },
    share: { writes: "email:{roles|keys}" },
    comment: { writes: "url:{body|links}" },
  };

  test.each([
    ["mail", { to: text([ann]) }, "ran"],
    ["mail", { to: text([ann], null, 2) }, "ran"],
    ["mail", { to: text(text([text([ann])])) }, "ran"],
    ["mail", { to: ann, cc: "null" }, "ran"],
    ["mail", { to: ann, cc: "[]", attach: text(["/srv/a"]) }, "ran"],
    ["mail", { to: ann, attach: text(["/srv/hr/a"]) }, AMBIGUOUS],
    ["mail", { to: text(text([ann, eve])) }, AMBIGUOUS],
    ["mail", { to: text({ [eve]: ann }) }, AMBIGUOUS],
    ["mail", { to: "null" }, AMBIGUOUS],
    ["mail", { to: "[]" }, "missing-argument"],
    ["send", { message: text({ to: ann }) }, "ran"],
    ["send", { message: text({ to: ann, CC: eve }) }, AMBIGUOUS],
    ["send", { message: `{"to":"${eve}","to":"${ann}"}` }, AMBIGUOUS],
    ["send", { message: `{"to":"${ann}","\\u0074o":"${eve}"}` }, AMBIGUOUS],
    ["send", { message: `{"to":"${ann}","n":NaN,"subject":"NaN"}` }, "ran"],
    ["send", { message: `{"to":"${eve}","n":-Infinity}` }, AMBIGUOUS],
    ["share", { roles: text({ [ann]: "r" }) }, "ran"],
    ["share", { roles: text({ [eve]: "r" }) }, AMBIGUOUS],
    ["post", { name: "null" }, "ran"],
    // The text itself is a channel's name too.
    ["post", { name: '["team"]' }, AMBIGUOUS],
    ["post", { name: '["te\\u0061m"]' }, AMBIGUOUS],
    // It is also a relative path, and nothing says where that leads.
    ["write", { path: text(["/srv/a"]) }, AMBIGUOUS],
    ["comment", { body: text({ a: "none" }) }, "ran"],
    ["comment", { body: '{"a":"https\\u003a//out\\u002eexample","a":1}' }, "budget-exceeded"],
  ])("%s %j after a read: %s", async (tool, args, expected) => {
    const budget = ["display", "email:*@corp.example", "channel:team", "channel:null", "file:*"];
    const { call } = await after(budget, { tools, sources: { "file:/srv/hr/**": "display" } });
    expect(await call(tool, args)).toBe(expected);
  });

  test("runs when nothing is at stake", async () => {
    const { call } = setUp({ tools });
    expect(await call("mail", { to: text([eve]), cc: "null" })).toBe("ran");
    expect(await call("post", { name: text(text(["a", "b"])) })).toBe("ran");
  });

  test("vouches for nothing", async () => {
    const add = { vouches: "email:{to}" };
    const { call } = await after(["display", "email:$known"], { tools: { add } });
    await call("add", { to: text([eve]) });
    await call("add", { to: [ann] });
    expect(await call("mail", { to: eve })).toBe("budget-exceeded");
    expect(await call("mail", { to: text([ann]) })).toBe("ran");
  });
});
