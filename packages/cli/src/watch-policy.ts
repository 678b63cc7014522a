import { realpathSync, statSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { isChainCapsError, limits, type Policy, visible } from "@chaincaps/core";
import { localFiles, readWhole } from "@chaincaps/core/engine";
import { openPolicy } from "./open-policy.ts";

/** How each file looked when a policy was read from it, or failed to be. */
type Looks = Map<string, string>;

export interface Watching {
  /** Puts a policy to use. No tool may change `awaited`, the files of an edit that does not load yet. */
  apply(policy: Policy, awaited: readonly string[]): Promise<void>;
  readonly warn: (message: string) => void;
  readonly signal: AbortSignal;
  readonly intervalMs?: number;
}

/** A pipe or a folder. */
const NO_FILE = "";

// Looking by path also sees a save by rename, a link that is turned, and a network folder.
function lookAt(path: string): string {
  try {
    if (!statSync(path).isFile()) return NO_FILE;
    return `${realpathSync(path)}\0${readWhole(path, limits.policyBytes).toString("latin1")}`;
  } catch (error) {
    return String((error as NodeJS.ErrnoException).code);
  }
}

function areSame(a: Looks, b: Looks): boolean {
  return a.size === b.size && [...a].every(([path, look]) => b.get(path) === look);
}

function reasonOf(error: unknown): string {
  const text = isChainCapsError(error) ? error.message : "An unexpected error occurred.";
  return text.split("\n").map(visible).join("\n");
}

/** A policy that follows its file, and the files that it extends. */
export class WatchedPolicy {
  readonly #path: string;
  #good: Policy;
  #looks: Looks = new Map();

  /** Throws if the policy does not load. */
  constructor(path: string) {
    this.#path = path;
    this.#good = this.#load(this.#looks);
  }

  /** The last one that loaded. */
  get policy(): Policy {
    return this.#good;
  }

  /** Applies each saved edit until the signal aborts. Never rejects. */
  async watch(watching: Watching): Promise<void> {
    const { signal, warn, intervalMs = 500 } = watching;
    // A pipe can be read only once.
    if ([...this.#looks.values()].includes(NO_FILE)) return;
    let before = this.#looks;
    let complaint = "";
    while (await sleep(intervalMs, true, { signal, ref: false }).catch(() => false)) {
      const now = new Map([...this.#looks.keys()].map((path) => [path, lookAt(path)]));
      // Half of a policy may load too, so a file must have stopped changing.
      const isSaved = !areSame(now, this.#looks) && areSame(now, before);
      before = now;
      if (!isSaved) continue;
      try {
        await this.#reload(watching);
        complaint = "";
      } catch (error) {
        if (complaint !== (complaint = reasonOf(error)))
          warn(`the saved policy is not in force yet, and will be tried again. ${complaint}`);
      }
    }
  }

  async #reload(watching: Watching): Promise<void> {
    const looks: Looks = new Map();
    let policy = this.#good;
    let news = "the saved policy is now in force.";
    try {
      policy = this.#load(looks);
    } catch (error) {
      news = `the saved policy does not load, so the last good one stays in force.\n${reasonOf(error)}`;
    }
    // Whoever could write a file that a broken edit extends would write the next policy.
    const awaited = [...looks.keys()].filter((path) => looks.get(path) !== NO_FILE);
    await watching.apply(policy, awaited);
    [this.#good, this.#looks] = [policy, looks];
    watching.warn(news);
  }

  #load(looks: Looks): Policy {
    const files = localFiles();
    const read = (path: string) => {
      if (!looks.has(path)) looks.set(path, lookAt(path));
      return readWhole(path, limits.policyBytes);
    };
    return openPolicy(this.#path, { files: files && { ...files, read } });
  }
}
