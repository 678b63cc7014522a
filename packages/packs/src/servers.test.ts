// Where a server does more than its arguments say. Results are in the shapes that it answers in.
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { createGuard } from "@chaincaps/core";
import { resourceCall } from "@chaincaps/core/kit";
import { afterAll, describe, expect, test } from "vitest";

const root = realpathSync(mkdtempSync(join(tmpdir(), "packs-")));
afterAll(() => rmSync(root, { recursive: true }));

function save(...paths) {
  for (const path of paths) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), "text");
  }
}

const from = (pack) =>
  typeof pack === "string"
    ? `@chaincaps/packs/${pack}`
    : { ...pack, from: `@chaincaps/packs/${pack.from}` };

function guardOf(packs, sources) {
  const tools = { post: { writes: "board:{to}" } };
  return createGuard({ policy: { version: 1, extends: packs.map(from), sources, tools } });
}

let conversations = 0;

/** Plays `[tool or call, args, result]` steps in a new conversation, and gives the fate of each. */
async function play(guard, ...steps) {
  const conversation = guard.conversation(`chat-${conversations++}`);
  const fates = [];
  for (const [tool, args, result = "ok"] of steps) {
    const admission = await conversation.admit(typeof tool === "string" ? { tool, args } : tool);
    const { status } =
      admission.status === "admitted" ? await admission.label({ result }) : admission;
    fates.push(status === "shown" ? "runs" : status === "replaced" ? "withheld" : "denied");
  }
  return fates.join(" ");
}

const post = ["post", { to: "all" }];
const open = "*";
const json = (value) => ({ content: [{ type: "text", text: JSON.stringify(value) }] });
const failure = (text) => ({ isError: true, content: [{ type: "text", text }] });

describe("git", () => {
  save(
    "app/.git/hooks/README",
    "app/hr/pay.csv",
    "app/main.c",
    "site/.git/logs/HEAD",
    "site/a.html",
    "plan.md",
  );
  const [app, site] = [{ repo_path: join(root, "app") }, { repo_path: join(root, "site") }];
  const guard = () =>
    guardOf(["git", "filesystem"], {
      prompt: { allow: "*", except: "file:**/.git/**" },
      [`file:${root}/**`]: open,
      [`file:${root}/app/hr/**`]: [],
      [`file:${root}/plan.md`]: ["display", `file:${root}/**`],
    });

  test.each([
    ["git_status", app, "runs"],
    ["git_log", app, "runs"],
    ["git_diff_staged", site, "runs"],
    ["git_show", { ...app, revision: "HEAD" }, "denied"],
    ["git_show", { repo_path: `${app.repo_path}/.git` }, "denied"],
    ["git_diff", { repo_path: `${root}/site/$EMPTY/../app` }, "denied"],
    ["git_add", { ...app, files: ["main.c"] }, "runs"],
    ["git_add", { ...site, files: ["."] }, "runs"],
    ["git_add", { ...app, files: ["main.c", "hr/pay.csv"] }, "denied"],
    ["git_add", { ...app, files: ["h?/*"] }, "denied"],
    ["git_commit", { ...app, message: "Mend it" }, "runs"],
    ["git_commit", { repo_path: `${site.repo_path}/.GIT`, message: "Mend it" }, "denied"],
    ["write_file", { path: `${app.repo_path}/.git/hooks/pre-commit` }, "denied"],
  ])("%s with %j: %s", async (tool, args, fate) => {
    expect(await play(guard(), [tool, args])).toBe(fate);
  });

  describe("with a hidden file, and a person who approves", () => {
    const asked = [];
    const approving = () =>
      createGuard({
        policy: {
          version: 1,
          extends: from("git"),
          sources: {
            [`file:${root}/**`]: open,
            [`file:${root}/app/hr/**`]: [],
            [`file:${root}/app/main.c`]: ["display", `file:${root}/**`],
            "file:**/.env": [],
          },
          tools: { post: { writes: "board:{to}" } },
        },
        readOnly: [join(root, "app/main.c")],
        approve: ({ summary }) => asked.push(summary) > 0,
      });

    test("each diff asks, the work goes on, and the other files' rules still count", async () => {
      const steps = [
        ["git_diff_unstaged", app],
        ["git_diff_unstaged", app],
        ["git_show", { ...app, revision: "HEAD~1" }],
        ["git_add", { ...app, files: ["."] }],
        ["git_commit", app],
      ];
      expect(await play(approving(), ...steps, post)).toBe("runs runs runs runs runs denied");
      expect(asked).toHaveLength(4);
      for (const summary of asked) expect(summary).toContain("/app/hr/**");
    });

    test.each([
      ["git_show", { ...app, revision: "HEAD:hr/pay.csv" }],
      ["git_diff", { ...app, target: "HEAD:hr" }],
      ["git_add", { ...app, files: ["hr"] }],
      ["git_add", { ...app, files: [".env"] }],
      ["git_diff_staged", { repo_path: join(root, "app/hr") }],
      ["git_diff_staged", { repo_path: join(root, "app/.env") }],
      ["git_diff_staged", { repo_path: join(root, "app/.git") }],
    ])("no approval lets %s aim at one: %j", async (tool, args) => {
      expect(await play(approving(), [tool, args])).toBe("denied");
    });

    test("an approval does not cover a kind of hidden file that came after it", async () => {
      save("more/.env");
      const sources = { "file:**/.env": [], "file:**/*.pem": [] };
      const one = guardOf(["git"], sources);
      const call = { tool: "git_diff_staged", args: { repo_path: join(root, "more") } };
      const admit = () => one.conversation("a").admit(call, { pause: true });
      const approve = async () => one.approvals.answer((await admit()).request.id, { allow: true });
      await approve();
      expect((await admit()).status).toBe("admitted");
      await approve();
      save("more/key.pem");
      expect((await admit()).status).toBe("paused");
    });

    test("one that appears while the call runs was not approved", async () => {
      save("late/a.c");
      const args = { repo_path: join(root, "late") };
      const admission = await approving()
        .conversation("a")
        .admit({ tool: "git_diff_staged", args });
      save("late/.env");
      expect((await admission.label({ result: "KEY=1" })).status).toBe("replaced");
    });
  });

  test("a commit's message keeps its label in the history, and the working files stay free", async () => {
    const one = guard();
    const read = (path) => ["read_file", { path: join(root, path) }];
    expect(await play(one, ["git_log", site], post)).toBe("runs runs");
    expect(await play(one, read("plan.md"), ["git_commit", site])).toBe("runs runs");
    for (const step of [["git_log", site], ["git_show", site], read("site/.git/logs/HEAD")])
      expect(await play(one, step, post)).toBe("runs denied");
    expect(await play(one, read("site/a.html"), post)).toBe("runs runs");
  });
});

test("SQLite's rows go into further queries, and not into a file", async () => {
  const rows = ["read_query", { query: "SELECT * FROM orders" }];
  const write = (query) => ["write_query", { query }];
  const steps = [write("DELETE FROM attachments"), write("/**/Vacuum INTO '/srv/www/a'"), post];
  expect(await play(guardOf(["sqlite"]), rows, ...steps)).toBe("runs runs denied denied");
});

test("asking the time restricts nothing", async () => {
  expect(await play(guardOf(["time"]), ["get_current_time", {}], post)).toBe("runs runs");
});

test("making a directory labels nothing in it, whether or not it was there", async () => {
  save("pay.csv", "docs/README.md");
  const sources = {
    [`file:${root}/**`]: open,
    [`file:${root}/pay.csv`]: ["display", `file:${root}/**`],
  };
  const guard = guardOf(["filesystem"], sources);
  const on = (tool, path) => [tool, { path: join(root, path) }];
  const made = ["docs", "new", "../out"].map((path) => on("create_directory", path));
  expect(
    await play(guard, on("read_file", "pay.csv"), ...made, on("write_file", "docs/note.md")),
  ).toBe("runs runs runs denied runs");
  expect(await play(guard, on("read_file", "docs/README.md"), on("read_file", "new/a"), post)).toBe(
    "runs runs runs",
  );
  expect(await play(guard, on("read_file", "docs/note.md"), post)).toBe("runs denied");
});

describe("GitHub", () => {
  const guard = (pack = "github") =>
    guardOf([pack], {
      "repo:*": ["display", "repo:acme/*", "project:acme/*"],
      "repo:acme/core": ["display", "repo:acme/core", "project:acme/*"],
      "repo:acme/keys": [],
      "project:*": open,
    });
  const site = { owner: "acme", repo: "site" };
  const comment = ["add_issue_comment", site];
  const project = { owner: "acme", project_number: 1, method: "update_project_item" };

  // prettier-ignore
  test.each([
    ["issue_read", { ...site, method: "get" }, (repository) => ({ parent: { repository } })],
    ["issue_read", { ...site, method: "get" }, (repository) => ({ closed_by_pull_requests: { references: [{ repository }] } })],
    ["issue_read", { ...site, method: "get_sub_issues" }, (full_name) => [{ repository: { full_name } }]],
    ["issue_dependency_read", site, (repository) => ({ issues: [{ repository }] })],
    ["add_sub_issue", site, (full_name) => ({ repository: { full_name } })],
    ["projects_write", { ...project, item_id: 1, updated_field: { name: "Status" } }, (repository) => ({ content: { repository } })],
    ["search_code", {}, (repository) => ({ items: [{ repository }] })],
    ["search_code", {}, (full_name) => ({ items: [{ repository: { full_name } }] })],
  ])("%s with %j counts the repository that its result names", async (tool, args, naming) => {
    const after = (name) => play(guard(), [tool, args, json(naming(name))], comment);
    expect(await after("acme/docs")).toBe("runs runs");
    expect(await after("acme/core")).toBe("runs denied");
    expect(await after("acme/keys")).toBe("withheld runs");
  });

  test("an issue that is not found names no other repository", async () => {
    const read = ["issue_read", { ...site, method: "get" }, failure("404 Not Found")];
    expect(await play(guard(), read, comment)).toBe("runs runs");
  });

  test("a result that leaves the repository out could be from any", async () => {
    expect(await play(guard(), ["search_code", {}, json({ items: [{ path: "a" }] })])).toBe(
      "withheld",
    );
  });

  const item = (item_repo) => ({ item_owner: "acme", item_repo });
  test.each([
    [item("core"), "runs"],
    [item("site"), "denied"],
    [{ item_id: 1 }, "denied"],
    [{ ...item("core"), item_id: 1 }, "denied"],
    [{ method: "update_project_items", items: [item("core")] }, "runs"],
    [{ method: "update_project_items", items: [item("core"), { item_id: 1 }] }, "denied"],
  ])("a private note in a field of %j %s", async (which, fate) => {
    const read = ["get_file_contents", { owner: "acme", repo: "core" }];
    const write = ["projects_write", { ...project, ...which, updated_field: { name: "Notes" } }];
    expect(await play(guard(), read, write)).toBe(`runs ${fate}`);
  });

  test.each([
    ["repo://acme/site/contents/README.md", "runs runs"],
    ["repo://acme/core/refs/heads/main/contents/a.ts", "runs denied"],
    ["REPO://Acme/%6beys/sha/0a1b/contents/a.pem", "denied runs"],
    ["repo://acme/site/contents/%2e%2e/%2e%2e/keys/HEAD/a.pem", "denied runs"],
  ])("the resource %s: %s", async (uri, fates) => {
    const tied = guard({ from: "github", server: "gh" });
    expect(
      await play(tied, [resourceCall(uri, "gh")], [{ tool: comment[0], args: site, server: "gh" }]),
    ).toBe(fates);
  });
});

describe("resources", () => {
  test.each([
    ["memory", "memory://knowledge-graph", "memory:*"],
    ["sqlite", "memo://insights", "db:*"],
    ["postgres", "postgres://db.example/orders/schema", "db:*"],
    ["everything", "demo://resource/session/page.gz", "url:*"],
  ])("of %s follow the sources of its tools, and rules on the URI", async (pack, uri, key) => {
    const under = (sources) => play(guardOf([pack], sources), [resourceCall(uri, pack)], post);
    expect(await under({ [key]: open })).toBe("runs runs");
    expect(await under({ [key]: [] })).toBe("denied runs");
    expect(await under({ [key]: open, "resource:*": ["display"] })).toBe("runs denied");
  });

  test("of another server keep the default where the pack is tied", async () => {
    const guard = guardOf([{ from: "memory", server: "graph" }], { "memory:*": open });
    expect(await play(guard, [resourceCall("memory://notes", "other")], post)).toBe("runs denied");
  });
});

test.each(["open_nodes", "search_nodes"])("%s counts the other end of a relation", async (tool) => {
  const guard = guardOf(["memory"], { "memory:*": open, "memory:Merger": ["display"] });
  const found = (...relations) => [
    tool,
    { names: ["Sam"] },
    json({ entities: [{ name: "Sam" }], relations }),
  ];
  expect(await play(guard, found(), found({ from: "Sam", to: "Tea" }), post)).toBe(
    "runs runs runs",
  );
  expect(await play(guard, found({ from: "Merger", to: "Sam" }), post)).toBe("runs denied");
});

describe("Playwright", () => {
  const guard = () =>
    guardOf(["playwright", "filesystem"], {
      "url:*": open,
      "url:intranet.example": ["display"],
      [`file:${root}/**`]: open,
    });
  const go = (result) => ["browser_navigate", { url: "https://docs.example/" }, result];

  test.each([
    ["- Page URL: https://docs.example/\n- [Snapshot](.playwright-mcp/page-1.yml)", "runs"],
    [failure("net::ERR_NAME_NOT_RESOLVED at https://docs.example/"), "runs"],
    ["- Page URL: https://intranet.example/login", "denied"],
    [
      "- 0: [Pay](https://intranet.example/pay)\n- 1: (current) [](https://docs.example/)",
      "denied",
    ],
    [failure("Timeout\n- 0: [Pay](https://intranet.example/pay)"), "denied"],
  ])("after the answer %j, a post %s", async (answer, fate) => {
    expect(await play(guard(), go(answer), post)).toBe(`runs ${fate}`);
  });

  test("a list of tabs counts for the pages in it", async () => {
    const list = (url) => ["browser_tabs", { action: "list" }, `- 0: [Intro to socket.io](${url})`];
    expect(await play(guard(), list("https://docs.example/"), post)).toBe("runs runs");
    expect(await play(guard(), list("https://intranet.example/"), post)).toBe("runs denied");
  });

  test("a page that it saved is not as free as the project", async () => {
    const read = ["read_file", { path: join(root, ".playwright-mcp/page-1.yml") }];
    expect(await play(guard(), read, post)).toBe("runs denied");
  });
});
