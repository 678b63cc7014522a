import { describe, expect, test } from "vitest";
import { caller, setUp } from "../guard.test-helpers.ts";
import { memoryStore } from "../mod.ts";
import { ANY_ARGUMENTS } from "../template/hole.ts";

const ASK = "approval-required";

describe("a cap", () => {
  const policy = {
    sources: { prompt: "refund:a" },
    tools: { refund: { writes: "refund:{id}", cap: 2 }, agent: { isolate: true } },
  };
  const times = (count, one) => Promise.all(Array.from({ length: count }, (_, at) => one(at)));

  test("counts the calls that ran, in each conversation, until a reset", async () => {
    const { call, open, conversation } = setUp(policy);
    const got = [];
    for (const id of ["a", "b", "a", "a"]) got.push(await call("refund", { id }));
    expect(got).toEqual(["ran", "budget-exceeded", "ran", ASK]);
    expect(await open("two").call("refund", { id: "a" })).toBe("ran");
    await conversation.reset();
    expect(await call("refund", { id: "a" })).toBe("ran");
  });

  test("holds for calls at once, through several guards", async () => {
    const store = memoryStore();
    const got = await times(6, () => setUp(policy, { store }).call("refund", { id: "a" }));
    expect(got.sort()).toEqual([ASK, ASK, ASK, ASK, "ran", "ran"]);
  });

  test("asks for each further call", async () => {
    const asked = [];
    const approve = ({ summary }) => asked.push(summary) && { allow: true, scope: "conversation" };
    const { call } = setUp(policy, { approve });
    for (let made = 0; made < 4; made++) expect(await call("refund", { id: "a" })).toBe("ran");
    expect(asked).toEqual([1, 2].map(() => expect.stringContaining("a cap of 2 calls")));
  });

  test("is shared with isolated sub-agents, and goes into a fork", async () => {
    const { conversation, open } = setUp(policy);
    const got = await times(3, async () =>
      caller(await conversation.isolate()).call("refund", { id: "a" }),
    );
    expect(got.sort()).toEqual([ASK, "ran", "ran"]);
    await conversation.fork("two");
    expect(await open("two").call("refund", { id: "a" })).toBe(ASK);
  });

  test("is reported in shadow mode", async () => {
    const { run } = setUp(policy, { mode: "shadow" });
    const got = await times(3, async () => (await run("refund", { id: "a" })).decision.verdict);
    expect(got.sort()).toEqual(["allow", "allow", "ask"]);
  });

  test("keeps a provider's tool off offer", async () => {
    const { conversation } = setUp({ tools: { search: { cap: 5 } } });
    expect((await conversation.check({ tool: "search", args: ANY_ARGUMENTS })).verdict).toBe("ask");
  });
});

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
