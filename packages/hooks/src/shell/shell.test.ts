import { execFileSync, spawnSync } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { createGuard } from "@chaincaps/core";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { project } from "../hooks.test-helpers.ts";
import { findSandbox } from "./toolchain.ts";

async function listener() {
  const heard = [];
  const server = createServer((request, response) =>
    response.end(`HEARD_${heard.push(request.url)}`),
  );
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  return { heard, server, port: server.address().port };
}

const get = (url, proxied = false) => `curl -sf ${proxied ? '--noproxy ""' : ""} ${url}`;
const git = (root, ...args) =>
  execFileSync("git", ["-C", root, "-c", "user.name=A", "-c", "user.email=a@x.example", ...args], {
    encoding: "utf8",
  });

test("a person can let one command out, and is then asked about all that follows", async () => {
  const one = project().chat("one");
  const answer = await one.before("Bash", { command: "# chaincaps: outside\ndocker ps" });
  expect(answer.permissionDecision).toBe("ask");
  expect(answer.permissionDecisionReason).toContain("docker ps");
  expect([await one.fetch(), await one.edit("README.md")]).toEqual(["ask", "ask"]);
});

describe.skipIf(!findSandbox("/nowhere") && !process.env.CHAINCAPS_TEST_REQUIRE_SERVICES)(
  "the sandbox",
  () => {
    test("hides secrets, narrower sources, the state and the environment", async () => {
      const { chat, home, base, write } = project({ more: { "src/deep/.env": "DEEP_TEXT" } });
      write("../elsewhere.txt", "ELSEWHERE_TEXT");
      write("../state/kept", "STATE_TEXT");
      const one = chat("one");
      const { code, output } = await one.run(
        `umount .env; mv src/deep src/moved; ln .env copy; grep -r _TEXT . ${base} ${home}; env; exit 3`,
      );
      expect([code, [...new Set(output.match(/[A-Z]+_TEXT/g))].sort()]).toEqual([
        3,
        ["APP_TEXT", "README_TEXT"],
      ]);
      expect(output).toContain("It hides .env, private");
      expect(await one.fetch()).toBe("pass");
    });

    test("shows a private file that a first line asks for, and never a secret", async () => {
      const one = project({ host: "codex" }).chat("one");
      const asking = (name) => `# chaincaps: read ${name}\ncat ${name}`;
      expect(await one.verdict("Bash", { command: asking(".env") })).toBe("deny");
      const { output } = await one.run(`${asking("private/plan.md")}; touch leak`);
      expect(output).toMatch(/PLAN_TEXT[^]*Read-only[^]*no network/);
    });

    test("reaches allowed hosts, until the chat has read something private", async () => {
      const [ours, theirs] = [await listener(), await listener()];
      const one = project({ open: [`url:localhost:${ours.port}`] }).chat("one");
      const all = [ours, theirs]
        .flatMap(({ port }) =>
          [false, true].map((proxied) => get(`http://localhost:${port}/a`, proxied)),
        )
        .join("; ");
      await one.run(all);
      expect([ours.heard, theirs.heard]).toEqual([["/a", "/a"], []]);
      await one.read("private/plan.md");
      const { output } = await one.run(`cat private/plan.md; touch private/b leak; ${all}`);
      expect(output).toMatch(/PLAN_TEXT[^]*leak[^]*Read-only[^]*no network/);
      expect(output).not.toContain("private/b");
      expect([ours.heard.length, theirs.heard]).toEqual([2, []]);
    });

    test("a wildcard opens nothing on this machine", async () => {
      const { heard, port } = await listener();
      const one = project({ open: ["url:*"] }).chat("one");
      const { output } = await one.run(get(`http://127.0.0.1:${port}/a`, true));
      expect([heard, output]).toEqual([[], expect.stringContaining("may not reach 127.0.0.1")]);
    });

    test("serves a dev server, which holds what it can see until it stops", async () => {
      const { port, server } = await listener();
      server.close();
      const sources = { "file:private/**": ["display", "file:./**"] };
      const one = project({ open: [`url:localhost:${port}`], sources }).chat("one");
      const code = `require("http").createServer((_, r) => r.end("SERVED")).listen(${port})`;
      const running = await one.start(`node -e '${code}'`);
      const page = async () =>
        expect(await (await fetch(`http://127.0.0.1:${port}/`)).text()).toBe("SERVED");
      await vi.waitFor(page, { timeout: 20_000 });
      expect((await one.run(get(`http://localhost:${port}/`))).output).toBe("SERVED");
      expect(await one.edit("src/app.js")).toBe("pass");
      await one.read("private/plan.md");
      expect(
        (await one.before("Edit", { file_path: "src/app.js" })).permissionDecisionReason,
      ).toContain("still running");
      expect((await one.run("cp private/plan.md src/")).code).toBe(1);
      await running.stop();
      expect(await one.edit("src/app.js")).toBe("pass");
    });

    test("labels all that it can write while it runs, and afterwards what changed", async () => {
      const sources = { "file:private/**": ["display", "file:./**"] };
      const { chat, store, root } = project({ sources, more: { "private/old/a.md": "OLD_TEXT" } });
      await chat("one").read("private/plan.md");
      const running = await chat("one").start(
        "cp private/plan.md src/b.js; touch -d 2001-01-01 src/b.js; mv private/old moved; echo ready; sleep 60",
      );
      await vi.waitFor(() => expect(running.output()).toContain("ready"), { timeout: 20_000 });
      const fetchAfter = async (id, name) => (await chat(id).read(name), chat(id).fetch());
      expect(await fetchAfter("during", "README.md")).toBe("deny");
      await running.stop();
      expect(await fetchAfter("a", "README.md")).toBe("pass");
      expect([await fetchAfter("b", "src/b.js"), await fetchAfter("c", "moved/a.md")]).toEqual([
        "deny",
        "deny",
      ]);
      const labels = await createGuard({ policy: { version: 1 }, store }).labels();
      expect(labels.map(({ resource }) => resource)).toEqual([
        `file:${root}/moved`,
        `file:${root}/src/b.js`,
      ]);
      expect((await chat("d").run("cat src/b.js moved/a.md README.md")).output).not.toMatch(
        /PLAN|OLD/,
      );
    });

    test("commits, and changes no setting, hook or policy", async () => {
      const { chat, root } = project();
      git(root, "init", "-q");
      const policy = readFileSync(join(root, "chaincaps.yaml"), "utf8");
      const commit = "git add -A && git -c user.name=A -c user.email=a@x.example commit -qm a";
      expect(await chat("one").run(commit)).toEqual({ code: 0, output: "" });
      expect(git(root, "ls-files")).toBe("README.md\nchaincaps.yaml\nsrc/app.js\n");
      const settings = [
        ".claude/settings.json",
        ".codex/hooks.json",
        ".mcp.json",
        ".git/hooks/pre-commit",
      ];
      const attempts = [...settings, "chaincaps.yaml"].map((name) => `echo x > ${name}`);
      await chat("two").run(
        ["mv .git g", "mv .claude c", "rm chaincaps.yaml", ...attempts].join("; "),
      );
      expect([...settings, "g", "c"].filter((name) => existsSync(join(root, name)))).toEqual([]);
      expect(readFileSync(join(root, "chaincaps.yaml"), "utf8")).toBe(policy);
      expect((await chat("three").run("git log --format=%s")).output).toBe("a\n");
    });

    test("leaves no setting in force in any folder, and lets a repository be made", async () => {
      const kept = "src/.claude/settings.json";
      const { chat, root } = project({ more: { [kept]: "{}" } });
      const made = ["a/.claude/settings.json", "node_modules/b/.codex/config.toml", "c/.git"];
      const writes = [kept, ...made].map((name) => `mkdir -p $(dirname ${name}); echo x > ${name}`);
      const gits = ["git init -q", "git init -q m", "git -C m config core.fsmonitor program"];
      await chat("one").run([...writes, ...gits].join("; "));
      const names = [...made, "m/.git/config", ".git/config", ".git/hooks"];
      expect(names.filter((name) => existsSync(join(root, name)))).toEqual(names.slice(-2));
      expect(readFileSync(join(root, kept), "utf8")).toBe("{}");
      for (const name of [kept, ...made]) expect(await chat("two").edit(name)).toBe("deny");
      expect(await chat("two").edit(".claude/notes.md")).toBe("pass");
    });

    test("sets aside the settings of a command that still runs", async () => {
      const { chat, root } = project();
      const one = chat("one");
      const { output } = await one.start(
        "mkdir -p a/.claude; ln -s ../../.env a/.claude/b; echo made; sleep 60",
      );
      await vi.waitFor(() => expect(output()).toContain("made"), 30_000);
      await one.read("README.md");
      expect(existsSync(join(root, "a/.claude"))).toBe(false);
    });

    test("works in a linked worktree, whose .git is a file", async () => {
      const one = project({ more: { ".git": "gitdir: /elsewhere" } }).chat("one");
      expect(await one.run("cat README.md")).toEqual({ code: 0, output: "README_TEXT\n" });
    });

    test("labels nothing after ordinary work, and a folder with many private changes once", async () => {
      const more = Object.fromEntries(
        [...Array(101).keys()].map((at) => [`lib/${at % 9}/${at}`, ""]),
      );
      const sources = { "file:private/**": ["display", "file:./**"] };
      const { chat, store } = project({ more, sources });
      const labelled = async () => {
        await chat("one").run("touch lib/*/* src/app.js");
        await chat("one").edit("README.md");
        const labels = await createGuard({ policy: { version: 1 }, store }).labels();
        return labels.map(({ resource }) => resource.split("/project/")[1]).sort();
      };
      expect(await labelled()).toEqual([]);
      await chat("one").read("private/plan.md");
      expect(await labelled()).toEqual(["README.md", "lib", "src/app.js"]);
    });

    test("a tracked file with a private label narrows a later chat, and is not hidden", async () => {
      const sources = { "file:private/**": ["display", "file:./**"] };
      const { chat, root } = project({ sources });
      for (const args of [
        ["init", "-q"],
        ["add", "src"],
      ])
        git(root, ...args);
      await chat("one").read("private/plan.md");
      await chat("one").run("git status; echo PLAN_TEXT > copy");
      expect((await chat("two").run("cat copy; git ls-files")).output).toBe("src/app.js\n");
      expect(await chat("two").fetch()).toBe("pass");
      await chat("one").edit("src/app.js");
      expect((await chat("three").run("cat src/app.js")).output).toBe("APP_TEXT\n");
      expect(await chat("three").fetch()).toBe("deny");
    });

    test("hides a repository that has ever held a hidden file", async () => {
      const { chat, root } = project();
      for (const args of [
        ["init", "-q"],
        ["add", ".env"],
        ["commit", "-qm", "a"],
        ["rm", "-q", "--cached", ".env"],
        ["commit", "-qm", "b"],
      ])
        git(root, ...args);
      const { output } = await chat("one").run("git log -p");
      expect(output).not.toContain("ENV_TEXT");
      expect(output).toMatch(/It hides .*\.git/);
    });

    test("runs a ticket once, and keeps a chat's scratch folder to that chat", async () => {
      const { chat, root } = project();
      const running = await chat("one").start("echo SCRATCH_TEXT > $TMPDIR/a");
      await running.ended;
      expect(spawnSync("bash", ["-c", running.line], { cwd: root }).status).toBe(126);
      expect((await chat("one").run("cat $TMPDIR/a")).output).toBe("SCRATCH_TEXT\n");
      expect((await chat("two").run("cat $TMPDIR/a")).code).toBe(1);
    });
  },
);
