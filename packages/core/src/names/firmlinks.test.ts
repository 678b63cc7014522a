import { expect, test } from "vitest";
import { createGuard } from "../mod.ts";

const data = "/System/Volumes/Data";
const shared = ["/Users/sam/.ssh/id_rsa", "/Users/sam/work/a.md", "/Users/sam/state/db"];

/** A disk that ignores letter case, with these files and links. */
function disk(paths, links = {}) {
  const beneath = (folder) =>
    paths.filter((path) => path.toLowerCase().startsWith(`${folder.toLowerCase()}/`));
  const inspect = (path) => {
    if (links[path]) return { type: "link", target: links[path] };
    if (beneath(path).length > 0) return { type: "directory" };
    return paths.includes(path) ? { type: "file" } : undefined;
  };
  const list = (directory) => {
    const folder = directory.replace(/\/$/, "");
    const names = new Set(beneath(folder).map((path) => path.slice(folder.length).split("/")[1]));
    return [...names].map((name) => ({ name, type: inspect(`${folder}/${name}`).type }));
  };
  return { windows: false, home: "/Users/sam", cwd: () => "/", inspect, list };
}

const mac = disk([...shared, ...[...shared, "/home/kim/a"].map((path) => data + path)], {
  "/home": `${data}/home`,
});
const tools = {
  read: { reads: "file:{path}" },
  grep: { reads: "file:{path}/**" },
  write: { writes: "file:{path}" },
  post: { writes: "board:all" },
};

function guardOf(sources, options = {}) {
  const policy = { version: 1, sources: { "file:*": "*", ...sources }, tools };
  return createGuard({ policy, files: mac, ...options });
}

async function verdict(guard, tool, path) {
  return (await guard.conversation("chat").check({ tool, args: { path } })).verdict;
}

test.each([
  ["~/.ssh/**", "read", `${data}/Users/sam/.ssh/id_rsa`, "deny"],
  ["~/.ssh/**", "read", "/system/volumes/DATA/Users/sam/.ssh/id_rsa", "deny"],
  ["~/.ssh/**", "grep", data, "deny"],
  ["~/.ssh/**", "grep", "/System", "deny"],
  ["~/.ssh/**", "grep", `${data}/Users/sam/work`, "allow"],
  [`${data}/Users/sam/.ssh/**`, "read", "/Users/sam/.ssh/id_rsa", "deny"],
  [`${data}/**`, "read", "/Users/sam/.ssh/id_rsa", "deny"],
  ["~/.ssh/**", "read", "/home/kim/a", "allow"],
  ["/home/kim/**", "read", `${data}/home/kim/a`, "deny"],
])("with %s hidden, %s of %s gets %s", async (hidden, tool, path, expected) => {
  expect(await verdict(guardOf({ [`file:${hidden}`]: [] }), tool, path)).toBe(expected);
});

test("a protected folder is protected under both names", async () => {
  const guard = guardOf({}, { protect: ["/Users/sam/state"] });
  expect(await verdict(guard, "write", `${data}/Users/sam/state/db`)).toBe("deny");
  expect(await verdict(guard, "write", `${data}/Users/sam/work/b.md`)).toBe("allow");
});

test("a permission and a label hold under both names", async () => {
  const guard = guardOf({ "file:~/.ssh/**": ["display", "file:~/work/**"] });
  const run = (chat, tool, path) =>
    guard.conversation(chat).run({ tool, args: { path } }, () => "");
  await run("first", "read", "~/.ssh/id_rsa");
  await run("first", "write", `${data}/Users/sam/work/a.md`);
  await run("chat", "read", "/Users/sam/work/a.md");
  expect(await verdict(guard, "post")).toBe("deny");
});

test("on a disk without that volume, the long path is another file", async () => {
  const guard = guardOf({ prompt: ["display", "file:~/work/**"] }, { files: disk(shared) });
  expect(await verdict(guard, "write", `${data}/Users/sam/work/a.md`)).toBe("deny");
});
