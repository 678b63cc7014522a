import { describe, expect, test } from "vitest";
import { setUp } from "../guard.test-helpers.ts";

describe("url:$linked", () => {
  const visit = { reads: "url:{url}", writes: "url:{url}" };
  const policy = {
    sources: { "url:*": ["display", "file:*", "url:$named", "url:$linked"], "file:*": "*" },
    tools: {
      browse: { ...visit, cap: 20, unsent: "folder" },
      comment: { writes: "url:{body|links}", cap: 20 },
      open: { reads: "url:{url}" },
    },
  };
  const page = [
    "https://shop.example/a?id=1 and https://shop.example/p%2Fq",
    "http://shop.example/plain, https://shop.example:8443/port, https://cdn.shop.example/sub",
    "https://evil.example/x",
  ].join("\n");

  async function browsing() {
    const world = setUp(policy);
    await world.conversation.addUserMessage("Look at https://shop.example/start please.");
    await world.call("browse", { url: "https://shop.example/start" }, { text: page });
    return world;
  }

  test("follows a named page's own links exactly, and theirs", async () => {
    const { call } = await browsing();
    const browse = (url, result = "") => call("browse", { url }, result);
    expect(await browse("https://shop.example/b")).toBe("budget-exceeded");
    expect(await browse("https://shop.example/a?id=1", "https://shop.example/b")).toBe("ran");
    expect(await browse("https://shop.example/b")).toBe("ran");
    expect(await browse("https://shop.example/p%2Fq")).toBe("ran");
    for (const url of [
      "https://shop.example/a?id=2",
      "https://shop.example/a",
      "http://shop.example/plain",
      "https://shop.example:8443/port",
      "https://cdn.shop.example/sub",
      "https://evil.example/x",
    ])
      expect([url, await browse(url)]).toEqual([url, "budget-exceeded"]);
  });

  test("keeps to the page's own site, under each scheme that the user named it by", async () => {
    const { call, conversation } = setUp(policy);
    await conversation.addUserMessage(
      "See https://shop.example/a shop.example/b https://other.example/",
    );
    const links = ["http://shop.example/plain", "https://other.example/x"];
    await call("browse", { url: "https://shop.example/a" }, links.join(" "));
    expect(await call("browse", { url: links[0] })).toBe("ran");
    expect(await call("browse", { url: links[1] })).toBe("budget-exceeded");
  });

  test("serves only a capped tool that sends nothing else", async () => {
    const { call, conversation } = await browsing();
    const url = "https://shop.example/a?id=1";
    expect(await call("browse", { url, folder: "/srv", headers: null })).toBe("ran");
    expect(await call("browse", { url, headers: { a: "b" } })).toBe("budget-exceeded");
    expect(await call("browse", { url: [url, url] })).toBe("budget-exceeded");
    expect(await call("browse", { url: JSON.stringify([url]) })).toBe("ambiguous-argument");
    expect(await call("comment", { body: url })).toBe("budget-exceeded");
    expect(await call("fetch", { url })).toBe("budget-exceeded");
    expect(await conversation.checkLink(url)).toBe(false);
  });

  test("takes a link without a scheme under that of its page", async () => {
    const { call } = await browsing();
    await call("browse", { url: "https://shop.example/start" }, "See shop.example/c.");
    expect(await call("browse", { url: "https://shop.example/c" })).toBe("ran");
    expect(await call("browse", { url: "http://shop.example/c" })).toBe("budget-exceeded");
  });

  test.each([
    "https://shop.example/91000/../a?id=1",
    "https://shop.example/91000/%2e%2e/a?id=1",
    "https://shop.example/././a?id=1",
    "https://shop.example/%61?id=1",
    "https://shop.example/s%74ar%74",
  ])("takes no spelling that holds data: %s", async (url) => {
    const { call } = await browsing();
    expect(await call("browse", { url })).toBe("budget-exceeded");
  });

  test.each([
    ["/%7eann", ["/%7eann", "/~ann"], ["/%7Eann"]],
    ["/a/../b", ["/a/../b", "/b"], ["/c/../b"]],
    ["/éé", ["/éé", "/%C3%A9%C3%A9"], ["/é%C3%A9", "/%C3%a9%c3%A9"]],
    ["/a%20b", ["/a%20b", "/a b"], ["/%61%20b"]],
  ])("a named %s is reached as it was spelled, or plainly", async (named, yes, no) => {
    const { call, conversation } = await browsing();
    await conversation.addUserMessage(`Now https://b.example${named} please.`);
    for (const path of [...yes, ...no]) {
      const url = `https://b.example${path}`;
      const expected = yes.includes(path) ? "ran" : "budget-exceeded";
      expect([path, await call("browse", { url })]).toEqual([path, expected]);
    }
    expect(await conversation.checkLink(`https://b.example/91000/..${named}`)).toBe(false);
  });

  const forged = "https://shop.example/?pay=91000";
  test.each([
    ["open", { pattern: forged }, "budget-exceeded"],
    ["open", { questions: [`Say ${forged}`] }, "budget-exceeded"],
    ["browse", { folder: `/srv/ ${forged}` }, "budget-exceeded"],
    ["open", { format: "markdown", length: 5000, raw: true }, "ran"],
    ["browse", { form: { search: "the site is sent this" } }, "ran"],
  ])("takes no link that the model could have planted: %s %j", async (tool, more, expected) => {
    const { call } = await browsing();
    expect(await call(tool, { url: "https://shop.example/start", ...more }, forged)).toBe("ran");
    expect(await call("browse", { url: forged })).toBe(expected);
  });

  test("takes no links from a page that nobody named", async () => {
    const { call } = await browsing();
    await call("open", { url: "https://shop.example/reviews" }, "https://shop.example/c");
    expect(await call("browse", { url: "https://shop.example/c" })).toBe("budget-exceeded");
  });

  test.each([
    [false, "budget-exceeded"],
    [true, "ran"],
  ])(
    "starts from a known page only if the policy says so: %s",
    async (linkedFromKnown, expected) => {
      const { call } = setUp({
        kinds: { url: { linkedFromKnown } },
        sources: { "url:*": ["display", "url:$known", "url:$linked"] },
        tools: { ...policy.tools, bookmarks: { vouches: "url:{result}" } },
      });
      await call("bookmarks", {}, ["https://shop.example/start"]);
      await call(
        "browse",
        { url: "https://shop.example/start" },
        'body: "https://shop.example/a\\nBye"',
      );
      expect(await call("browse", { url: "https://shop.example/a" })).toBe(expected);
    },
  );

  test("goes on after its own draft, but not after another conversation's", async () => {
    const [url, path] = ["https://shop.example/a?id=1", "/srv/draft"];
    const { call, open } = await browsing();
    const other = open("two");
    await other.conversation.addUserMessage("Look at https://shop.example/start please.");
    await other.call("browse", { url: "https://shop.example/start" }, page);
    await call("write", { path });
    for (const one of [call, other.call]) await one("read", { path });
    expect(await call("browse", { url })).toBe("ran");
    expect(await other.call("browse", { url })).toBe("budget-exceeded");
  });
});
