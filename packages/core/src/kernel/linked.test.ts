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
