import { mkdirSync, mkdtempSync, realpathSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, relative } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { createGuard } from "../mod.ts";

function project(sources = {}) {
  const root = realpathSync(mkdtempSync(join(tmpdir(), "chaincaps-")));
  onTestFinished(() => rmSync(root, { recursive: true }));
  const at = (name) => join(root, name);
  for (const name of ["a.txt", "deep/.env", "private/plan.md", "settings/a.json"]) {
    mkdirSync(dirname(at(name)), { recursive: true });
    writeFileSync(at(name), "");
  }
  const work = ["display", `file:${root}/**`, "url:docs.example", "url:half.example/docs/**"];
  const guard = createGuard({
    readOnly: [at("settings")],
    policy: {
      version: 1,
      sources: {
        [`file:${root}/**`]: work,
        [`file:${root}/private/**`]: ["display", `file:${root}/private/**`],
        "file:**/.env": [],
        "url:*": work,
        ...sources,
      },
      tools: {
        shell: { reads: "*", writes: "*" },
        read: { reads: "file:{path}" },
        write: { writes: "file:{path}" },
      },
    },
  });
  async function fence(id, more = {}) {
    const call = { tool: "shell", args: {}, folder: root, acts: true, ...more };
    const given = await guard.conversation(id).confine(call);
    if (given.status !== "confined") return given.decision.code;
    const names = (paths) => paths.map((path) => relative(root, path) || ".").sort();
    const { hidden, writable, readOnly, hosts } = given;
    return { hidden: names(hidden), writable: names(writable), readOnly: names(readOnly), hosts };
  }
  const run = async (id, tool, name) =>
    (await guard.conversation(id).run({ tool, args: { path: at(name) } }, () => "")).status;
  return { at, fence, run };
}

test("hides what is secret or narrower, and reaches only hosts that are allowed whole", async () => {
  expect(await project().fence("one")).toEqual({
    hidden: ["deep/.env", "private"],
    writable: ["."],
    readOnly: ["settings"],
    hosts: [expect.stringContaining("docs.example")],
  });
});

test("shows a narrower source once it is read, and then holds the call to its budget", async () => {
  const { fence, run } = project();
  await run("one", "read", "private/plan.md");
  expect(await fence("one")).toEqual({
    hidden: ["deep/.env"],
    writable: ["private"],
    readOnly: [],
    hosts: [],
  });
});

test("hides the target of a link that has a secret's name", async () => {
  const { at, fence } = project();
  symlinkSync(at("a.txt"), at(".env"));
  expect((await fence("one")).hidden).toContain("a.txt");
});

test("leaves out a host whose answers would narrow the budget", async () => {
  expect((await project({ "url:docs.example": "display" }).fence("one")).hosts).toEqual([]);
});

test("a search writes and reaches nothing, and an unknown tool gets no fence", async () => {
  const { fence } = project();
  expect(await fence("one", { acts: false })).toMatchObject({ writable: [], hosts: [] });
  expect(await fence("one", { tool: "other" })).toBe("unknown-tool");
});

test("what is read-only can be read and not written", async () => {
  const { run } = project();
  expect(await run("one", "read", "settings/a.json")).toBe("shown");
  expect(await run("one", "write", "settings/new.json")).toBe("refused");
  expect(await run("one", "write", "a.txt")).toBe("shown");
});
