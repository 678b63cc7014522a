// Commands that have been let run, until what they changed has its label.
import { createHash } from "node:crypto";
import { existsSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import type { Store } from "@chaincaps/core";
import { asStored, decode, labelKey, Region, storeLabels } from "@chaincaps/core/engine";
import { put } from "../chats.ts";
import { changedSince } from "./changes.ts";
import { type Guarded, setAside } from "./settings.ts";
import type { Fence } from "./ticket.ts";

const SPACE = "host-runs";
/** How long a ticket waits for a person to let its command start. */
const PATIENCE_MS = 3_600_000;

export interface Run extends Pick<Fence, "sees" | "hosts">, Guarded {
  readonly conversation: string;
  /** The host's id for the call. */
  readonly call: string;
  readonly label: readonly string[];
}

function regionOf(path: string): Region {
  return new Region("file", path.split("/").filter(Boolean));
}

/** A launcher's ticket is on its command line. */
function commandLines(): string {
  const lineOf = (pid: string) => {
    try {
      return readFileSync(`/proc/${pid}/cmdline`, "latin1");
    } catch {
      return "";
    }
  };
  return readdirSync("/proc")
    .filter((name) => /^\d+$/.test(name))
    .map(lineOf)
    .join("\n");
}

export class Runs {
  readonly open: Map<string, Run>;
  readonly home: string;
  readonly #store: Store;

  private constructor(store: Store, home: string, open: Map<string, Run>) {
    this.#store = store;
    this.home = home;
    this.open = open;
  }

  static async load(store: Store, home: string): Promise<Runs> {
    const all = [...(await store.list(SPACE))].map(
      ([id, text]) => [id, decode<Run>(text)] as const,
    );
    return new Runs(store, home, new Map(all));
  }

  ticketOf(id: string): string {
    return join(this.home, "runs", id);
  }

  /** Where the folders that there were before it are listed. */
  foldersOf(id: string): string {
    return join(this.home, "folders", id);
  }

  /** The temporary folder that a chat's commands share. */
  scratchOf(conversation: string): string {
    const name = createHash("sha256").update(conversation).digest("hex").slice(0, 32);
    return join(this.home, "scratch", name);
  }

  add(id: string, run: Run): Promise<void> {
    return put(this.#store, SPACE, id, run);
  }

  /** The store, with each running command's label on all that it can write. */
  labelling(): Store {
    const findLabels: Store["findLabels"] = async (query) => {
      const found = await this.#store.findLabels(query);
      for (const { writable, label } of this.open.values()) {
        for (const key of writable.map(regionOf).map(labelKey)) {
          if (query.keys.includes(key) || query.prefixes.some((prefix) => key.startsWith(prefix)))
            found.set(key, [...(found.get(key) ?? []), ...label]);
        }
      }
      return found;
    };
    return new Proxy(this.#store, {
      get(store, name) {
        const member: unknown = name === "findLabels" ? findLabels : Reflect.get(store, name);
        return typeof member === "function" ? (member.bind(store) as unknown) : member;
      },
    });
  }

  /** Withdraws a command's ticket, and labels what it changed unless it still runs. Says whether it did. */
  async finish(id: string, run: Run): Promise<boolean> {
    const { writable, label, since } = run;
    rmSync(this.ticketOf(id), { force: true });
    const isRunning = commandLines().includes(id);
    // The launcher does this at the end, unless it is killed.
    setAside(run);
    if (isRunning) return false;
    const list = this.foldersOf(id);
    const before = new Set(existsSync(list) ? readFileSync(list, "utf8").split("\0") : []);
    // Without the list, another hook has just done this.
    const changed =
      label.length > 0 && existsSync(list)
        ? writable.flatMap((root) => changedSince(root, since, before))
        : [];
    const targets = changed.map((path) => ({ region: regionOf(path), aliases: [] }));
    await storeLabels(this.#store, targets, asStored(label));
    await put(this.#store, SPACE, id);
    rmSync(list, { force: true });
    this.open.delete(id);
    return true;
  }

  /** The launcher takes its ticket where it can. `exited` is a call that the host says has ended. */
  async finishEnded(exited: string | undefined): Promise<void> {
    for (const [id, run] of this.open) {
      const isOver = run.call === exited || run.since < Date.now() - PATIENCE_MS;
      if (isOver || !existsSync(this.ticketOf(id))) await this.finish(id, run);
    }
  }
}
