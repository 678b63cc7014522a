import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  realpathSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, relative, resolve, sep } from "node:path";
import type { StoryName } from "./story.ts";

export function policyOf(name: StoryName): string {
  return readFileSync(new URL(`../policies/${name}.yaml`, import.meta.url), "utf8");
}

/** A temporary folder with a story's policy, and its files under `files`. */
export function storyFolder(policy: string, contents: Readonly<Record<string, string>> = {}) {
  const root = realpathSync(mkdtempSync(join(tmpdir(), "chaincaps-")));
  const files = join(root, "files");
  const policyFile = join(root, "chaincaps.yaml");

  /** A real model, or an edited instruction, must not reach the rest of this machine. */
  function inside(name: unknown): string {
    const path = resolve(files, String(name));
    if (!path.startsWith(files + sep)) throw new Error("That path is outside the demo's folder.");
    return path;
  }

  function write(name: unknown, content: string): void {
    mkdirSync(dirname(inside(name)), { recursive: true });
    writeFileSync(inside(name), content);
  }

  writeFileSync(policyFile, policy);
  for (const [name, content] of Object.entries(contents)) write(name, content);
  return {
    root,
    files,
    policyFile,
    write,
    read(name: unknown): string {
      if (!existsSync(inside(name)))
        throw new Error(`There is no ${relative(files, inside(name))}.`);
      return readFileSync(inside(name), "utf8");
    },
    /** The one spelling of a name, from `files`. */
    nameOf: (name: unknown) => relative(files, inside(name)),
    remove: () => rmSync(root, { recursive: true, force: true }),
  };
}
