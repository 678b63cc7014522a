import { symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { createGuard } from "@chaincaps/core";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { project } from "./hooks.test-helpers.ts";

describe("built-in tools", () => {
  test("are labelled before they run, in a budget for each chat", async () => {
    const { chat } = project();
    const [one, two] = [chat("one"), chat("two")];
    expect([await one.read("README.md"), await one.edit("src/app.js"), await one.fetch()]).toEqual([
      "pass",
      "pass",
      "pass",
    ]);
    expect(await one.read(".env")).toBe("deny");
    expect(await one.read("private/plan.md")).toBe("pass");
    expect([await one.fetch(), await one.edit("src/app.js")]).toEqual(["deny", "deny"]);
    expect([await two.read("src/app.js"), await two.fetch()]).toEqual(["pass", "pass"]);
    expect(await two.verdict("Teleport", {})).toBe("deny");
    expect(await two.verdict("EnterWorktree", {})).toBe("deny");
    expect(await two.verdict("Monitor", { command: "ls", ws: { url: "ws://a.example" } })).toBe(
      "deny",
    );
  });

  test("a file carries its label into a later chat", async () => {
    const { chat } = project({ sources: { "file:private/**": ["display", "file:notes.md"] } });
    await chat("one").read("private/plan.md");
    expect(await chat("one").edit("notes.md")).toBe("pass");
    await chat("two").read("notes.md");
    expect(await chat("two").fetch()).toBe("deny");
  });

  test.each([
    "chaincaps.yaml",
    ".claude/settings.local.json",
    ".claude/skills/a/SKILL.md",
    ".codex/hooks.json",
    ".mcp.json",
    ".git/hooks/pre-commit",
    ".git/config",
    "link/settings.json",
    "../state/state.db",
  ])("none can change %s", async (name) => {
    const { chat, root, write } = project();
    write(".claude/notes.md", "");
    symlinkSync(".claude", join(root, "link"));
    const answer = await chat("one").before("Write", { file_path: join(root, name) });
    expect(answer.permissionDecisionReason).toContain("[protected-path]");
    expect(await chat("one").read(".claude/settings.json")).toBe("pass");
  });

  test("a search leaves out what is hidden or narrower, until that is asked for", async () => {
    const one = project({ more: { "a b,c/.env": "" } }).chat("one");
    const { updatedInput, permissionDecision } = await one.before("Grep", {
      pattern: "x",
      glob: "*.md",
    });
    expect(permissionDecision).toBeUndefined();
    expect(updatedInput.glob.split(" ")).toEqual([
      "*.md",
      "!**/.env",
      "!**/private",
      "!**/a?b?c/.env",
    ]);
    expect(await one.fetch()).toBe("pass");
    expect(await one.verdict("Grep", { pattern: "x", path: ".env" })).toBe("deny");
    expect(await one.before("Grep", { pattern: "x", path: "private" })).toEqual({});
    expect(await one.fetch()).toBe("deny");
  });

  test("only this chat's own saved output is free to read", async () => {
    const { chat, base, root, write } = project();
    vi.stubEnv("CLAUDE_CONFIG_DIR", `${base}/claude`);
    onTestFinished(vi.unstubAllEnvs);
    const one = chat("one");
    const output = (session) => ({ file_path: write(`../claude/projects/p/${session}/a.txt`, "") });
    const link = `${output("one").file_path}.link`;
    symlinkSync(`${root}/.env`, link);
    expect(await one.verdict("Read", { file_path: link })).toBe("deny");
    await one.before("Read", output("one"));
    expect(await one.fetch()).toBe("pass");
    await one.before("Read", output("two"));
    expect(await one.fetch()).toBe("deny");
  });

  test("a patch is judged by every file that it names", async () => {
    const one = project({ host: "codex" }).chat("one");
    const patch = (...lines) => one.verdict("apply_patch", { command: lines.join("\r\n") });
    expect(await patch("*** Add File: a.md", "+a", "*** Update File: src/app.js")).toBe("pass");
    expect(await patch("*** Update File: private/plan.md", " *** Move to: b.md")).toBe("deny");
    expect(await patch("*** Update File: .env")).toBe("deny");
    expect(await patch("*** Add File: a.md", "*** Delete File: src/../chaincaps.yaml")).toBe(
      "deny",
    );
    expect(await patch("no header")).toBe("deny");
  });

  test("shadow mode answers nothing, and records what it would have", async () => {
    const { chat, decisions } = project({ mode: "shadow" });
    expect(await chat("one").before("Read", { file_path: ".env" })).toEqual({});
    expect(await chat("one").before("Bash", { command: "ls" })).toEqual({});
    expect(decisions[0]).toMatchObject({ verdict: "deny", enforced: false });
  });
});

describe("asking", () => {
  const other = "https://other.example/a";

  test.each([
    ["default", "ask"],
    ["bypassPermissions", "deny"],
  ])("Claude Code in the mode %s gets %s", async (permission_mode, expected) => {
    const one = project().chat("one", { permission_mode });
    await one.read("README.md");
    expect(await one.fetch(other)).toBe(expected);
  });

  test("Codex gets a denial that a person lifts, once", async () => {
    const { chat, store } = project({
      host: "codex",
      tools: { "web/get": { writes: "url:{url}" } },
    });
    const one = chat("one");
    await one.before("view_image", { path: "README.md" });
    const get = () => one.before("mcp__web__get", { url: other });
    const [, id] = /Approve (\w+)/.exec((await get()).permissionDecisionReason);
    await createGuard({ policy: { version: 1 }, store }).approvals.answer(id, { allow: true });
    expect([(await get()).permissionDecision, (await get()).permissionDecision]).toEqual([
      undefined,
      "deny",
    ]);
  });
});

describe("prompts", () => {
  const url = "https://other.example/a";

  test.each([
    [`Open ${url} please.`, false, "pass"],
    [`<task-notification>\n${url}\n</task-notification>`, false, "ask"],
    [`Open ${url} please.`, true, "ask"],
  ])("%j, scheduled by the model: %s", async (text, isScheduled, expected) => {
    const one = project().chat("one");
    await one.read("README.md");
    if (isScheduled) await one.before("CronCreate", { prompt: text });
    await one.prompt(text);
    expect(await one.fetch(url)).toBe(expected);
  });

  test.each([
    ["See @README.md, and mail ann@corp.example", undefined, "pass"],
    ["See @private/plan.md#L1.", undefined, "deny"],
    ['See @"private/plan.md"', undefined, "deny"],
    ["See @.env", "block", "pass"],
    ["See (@src/../.env).", "block", "pass"],
  ])("a mention in %j", async (text, decision, afterwards) => {
    const one = project().chat("one");
    expect((await one.prompt(text)).decision).toBe(decision);
    expect(await one.fetch()).toBe(afterwards);
  });

  test.each([
    ["claude-code", "CLAUDE.md", "Read @docs/more.md", "deny"],
    ["claude-code", "CLAUDE.md", "Never open `@private/plan.md`", "pass"],
  ])("on %s, %s with %j", async (host, name, text, expected) => {
    const more = { [name]: text, "docs/more.md": "@../private/plan.md" };
    const one = project({ host, more }).chat("one");
    await one.prompt("Hello.");
    expect(await one.fetch()).toBe(expected);
  });

  test("a read is denied if the host would add instructions that import a secret", async () => {
    const { chat, write } = project({ more: { "src/CLAUDE.md": "See @../README.md" } });
    expect(await chat("one").read("src/app.js")).toBe("pass");
    write("src/CLAUDE.md", "See @../.env");
    expect(await chat("one").read("src/app.js")).toBe("deny");
  });

  test("an instruction file that may not be shown blocks the prompt", async () => {
    const one = project({
      host: "codex",
      more: { "AGENTS.md": "" },
      sources: { "file:AGENTS.md": [] },
    });
    expect((await one.chat("one").prompt("Hello.")).reason).toContain("AGENTS.md");
  });
});

describe("chats", () => {
  async function tainted() {
    const world = project();
    await world.chat("one").send("SessionStart", { source: "startup" });
    await world.chat("one").read("private/plan.md");
    await world.chat("clean").send("SessionStart", { source: "startup" });
    return world;
  }

  test.each([
    ["one", "resume", "deny"],
    ["one", "compact", "deny"],
    ["clean", "resume", "pass"],
    ["new", "clear", "pass"],
    ["unseen", "resume", "deny"],
    ["orphan", "fork", "deny"],
  ])("%s after a %s: %s", async (session, source, expected) => {
    const chat = (await tainted()).chat(session);
    await chat.send("SessionStart", { source });
    expect(await chat.fetch()).toBe(expected);
  });

  test.each([
    [{ requestSessionId: "one" }, true, "deny"],
    [{ requestSessionId: "one" }, false, "deny"],
    [{ payload: { forked_from_id: "clean" } }, true, "pass"],
    [{ requestSessionId: "unseen" }, true, "deny"],
  ])(
    "a fork whose transcript holds %j, with its start seen: %s",
    async (line, isSeen, expected) => {
      const { chat, base } = await tainted();
      const transcript_path = join(base, "fork.jsonl");
      const fork = chat("fork", { transcript_path });
      if (isSeen) await fork.send("SessionStart", { source: "fork" });
      writeFileSync(transcript_path, `${JSON.stringify(line)}\n{"requestSess`);
      expect(await fork.fetch()).toBe(expected);
    },
  );
});

describe("a tool whose result names what it read", () => {
  const options = {
    tools: { "wiki/find": { reads: "page:{result.id}" } },
    sources: { "page:open": "*", "page:closed": "display", "page:secret": [] },
  };
  const found = (id) => [{ type: "text", text: JSON.stringify({ id }) }];

  test.each([
    ["open", false, "pass"],
    ["closed", false, "deny"],
    ["secret", true, "pass"],
    [undefined, false, "deny"],
  ])("finds %s", async (id, isReplaced, afterwards) => {
    const one = project(options).chat("one");
    expect(await one.verdict("mcp__wiki__find", {}, "a")).toBe("pass");
    const answer = id ? await one.after("mcp__wiki__find", "a", found(id)) : {};
    expect(answer.updatedToolOutput?.[0].text.includes("withheld") ?? false).toBe(isReplaced);
    expect(await one.fetch()).toBe(afterwards);
  });

  test("is refused if it would be sealed", async () => {
    const tools = { "wiki/get": { reads: "page:a" } };
    const one = project({ tools, sources: { "page:*": { allow: "*", seal: true } } }).chat("one");
    expect((await one.before("mcp__wiki__get", {})).permissionDecisionReason).toContain("sealed");
  });
});
