import type { Policy } from "@chaincaps/core";
import type { Fence } from "../shell/ticket.ts";
import type { Edit } from "./edits/edit.ts";

/** What set-up knows of the project and of this installation. */
export interface Site {
  readonly project: string;
  /** The guard's state directory. */
  readonly state: string;
  /** What starts `chaincaps`: a program and its first arguments, by their full paths. */
  readonly launcher: readonly string[];
  readonly policyFile: string;
  readonly policy: Policy;
  readonly shadow: boolean;
  /** The file with the audit log's key. */
  readonly auditKey?: string | undefined;
  /** The file with the keys that encrypt the store. */
  readonly storeKey?: string | undefined;
  /** What a new chat's first command gets, unless it is refused. */
  readonly fence: Fence | undefined;
}

/** Something to tell the user. A problem keeps the guard from working as it should. */
export interface Note {
  readonly is: "problem" | "warning";
  readonly text: string;
  /** It says that the hooks only record. */
  readonly shadow?: true;
}

export interface Target {
  readonly path: string;
  readonly edit: Edit;
  /** What the edit puts into the file, in words. */
  readonly summary: readonly string[];
}

/** All that differs between the hosts at set-up. */
export interface HostSetup {
  readonly title: string;
  readonly program: string;
  /** A tool that only this host's pack has. */
  readonly editTool: string;
  /** The folder of the user's own settings. */
  home(): string;
  /** The file in a project that holds the hooks. */
  readonly hooksFile: string;
  install(site: Site): { targets: Target[]; notes: Note[] };
  uninstall(project: string): Target[];
  /** The names of the MCP servers that it would start in a project. */
  servers(project: string): string[];
}
