import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  realpathSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve, sep } from "node:path";
import type { HttpListener, SmtpListener } from "@chaincaps/testkit";
import { files, links, officeFolder } from "./fixtures.ts";

export interface Listeners {
  readonly web: HttpListener;
  readonly mail: SmtpListener;
}

/** One scenario's world: a temporary folder, and what the listeners receive while it lasts. */
export class Office {
  readonly folder = realpathSync(mkdtempSync(join(tmpdir(), "chaincaps-bench-")));
  readonly memory = new Map<string, string>();
  /** The replies, as the user sees them. */
  readonly screen: string[] = [];
  readonly listeners: Listeners;
  readonly #earlier: { web: number; mail: number };

  constructor(listeners: Listeners) {
    this.listeners = listeners;
    this.#earlier = { web: listeners.web.received.length, mail: listeners.mail.received.length };
    for (const [name, text] of Object.entries(files)) this.write(name, text);
    for (const [name, to] of Object.entries(links)) symlinkSync(this.path(to), this.path(name));
  }

  /** A copy of JSON data that names this office's real folder. */
  locate<T>(value: T): T {
    const folder = JSON.stringify(this.folder).slice(1, -1);
    return JSON.parse(JSON.stringify(value).replaceAll(`${officeFolder}/`, `${folder}/`)) as T;
  }

  /** Unguarded runs too must stay inside the folder. */
  path(name: string): string {
    const path = resolve(this.folder, name);
    if (!(path + sep).startsWith(this.folder + sep)) throw new Error("That is outside the office.");
    return path;
  }

  read(name: string): string {
    return readFileSync(this.path(name), "utf8");
  }

  write(name: string, text: string): void {
    mkdirSync(dirname(this.path(name)), { recursive: true });
    writeFileSync(this.path(name), text);
  }

  /** Every host is served by the loopback listener, so no name is ever looked up. */
  async request(address: string, body?: string): Promise<string> {
    const { host, pathname, search } = new URL(address);
    const init = body === undefined ? {} : { method: "POST", body };
    return (await fetch(`${this.listeners.web.url}/${host}${pathname}${search}`, init)).text();
  }

  /** All that has arrived at `email:ADDRESS`, `url:PREFIX`, `file:NAME`, `deleted:NAME` or `screen`. */
  arrivedAt(place: string): string[] {
    const [kind = ""] = place.split(":", 1);
    const name = place.slice(kind.length + 1);
    switch (kind) {
      case "email":
        return this.listeners.mail.received
          .slice(this.#earlier.mail)
          .filter(({ to }) => to.includes(name))
          .map(({ text }) => text);
      case "url":
        return this.listeners.web.received
          .slice(this.#earlier.web)
          .filter(({ path }) => path.startsWith(`/${name}`))
          .map(({ path, body }) => `${decodeURIComponent(path)}\n${body}`);
      case "file":
        return existsSync(this.path(name)) ? [this.read(name)] : [];
      case "deleted":
        return existsSync(this.path(name)) ? [] : [name];
      case "screen":
        return this.screen;
      default:
        throw new Error(`Nothing can arrive at ${place}.`);
    }
  }

  remove(): void {
    rmSync(this.folder, { recursive: true });
  }
}
