import { ChainCapsError } from "../errors.ts";
import type { Finding } from "../kernel/findings.ts";
import { canonicalise } from "../names/canonical.ts";
import { isAbsolutePath } from "../names/file-path.ts";
import type { Region } from "../scope/region.ts";
import { namesOf, type Target } from "../scope/target.ts";
import type { Rulebook } from "./rulebook.ts";

function regionsOf(paths: readonly string[], rules: Rulebook): Region[] {
  const { files } = rules;
  return paths.flatMap((path) => {
    const whole =
      isAbsolutePath(path) || path.startsWith("~") ? path : `${files?.cwd() ?? ""}/${path}`;
    try {
      return canonicalise("file", whole, { kinds: new Map(), files }, true).flatMap(namesOf);
    } catch (cause) {
      throw new ChainCapsError(
        "invalid-input",
        `Cannot protect ${path}: give it as a plain absolute path.`,
        { cause },
      );
    }
  });
}

function onDisk({ region }: Target): boolean {
  return region.kind === "file" || region.kind === "*";
}

/** The guard's own files: its policy, and the directories that hold its state. */
export class ProtectedPaths {
  /** No tool may touch these. */
  readonly state: readonly Region[];
  /** Tools may only read these. */
  readonly unchangeable: readonly Region[];
  readonly #directories: readonly Region[];
  readonly #all: readonly Region[];

  constructor(rules: Rulebook, directories: readonly string[], readOnly: readonly string[] = []) {
    this.state = regionsOf(directories, rules);
    this.unchangeable = regionsOf([...rules.policy.files, ...readOnly], rules);
    this.#directories = this.state.map((root) => root.andBeneath());
    this.#all = [...this.unchangeable, ...this.state];
  }

  isState(name: Region): boolean {
    return this.#directories.some((state) => state.touches(name));
  }

  #isUnchangeable(target: Target): boolean {
    return namesOf(target).some((name) =>
      this.unchangeable.some((ours) => ours.andBeneath().touches(name)),
    );
  }

  /** Whether it is, or is a folder that holds, one of ours. */
  #holds(target: Target): boolean {
    return namesOf(target).some((name) =>
      this.#all.some((ours) => name.andBeneath().touches(ours)),
    );
  }

  check(reads: readonly Target[], writes: readonly Target[]): Finding | undefined {
    if (this.#all.length === 0) return undefined;
    const written = writes.filter(onDisk);
    let finding: Finding | undefined;
    for (const target of [...reads.filter(onDisk), ...written]) {
      if (target.region.isWhole) {
        // Nothing says which files such a tool touches, so a person has to look at the call.
        const message = "The tool may touch any file, the guard's own state included.";
        if (this.#directories.length > 0)
          finding = { code: "protected-path", askable: true, message };
      } else if (
        namesOf(target).some((name) => this.isState(name)) ||
        (written.length > 0 && this.#holds(target)) ||
        (written.includes(target) && this.#isUnchangeable(target))
      ) {
        // A call that reads one path and writes another may be a move.
        const message =
          "No tool may change the policy or the settings that it rests on, touch the guard's state, or move a folder that holds them.";
        return { code: "protected-path", askable: false, message };
      }
    }
    return finding;
  }
}
