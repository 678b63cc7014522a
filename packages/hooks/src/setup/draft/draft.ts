import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join, relative, sep } from "node:path";
import { literally, visiblyQuoted as quote } from "@chaincaps/core/engine";
import { commonDocs, commonToolchain, exampleNames, secretNames, secretsAtHome } from "./known.ts";
import { lookAt } from "./look.ts";

const PLANS = "~/.claude/plans/**";
const MEMORY = "~/.claude/projects/*/memory/**";
const besideProjects = [
  "**/AGENTS.md",
  "**/CLAUDE.md",
  "/usr/include/**",
  "/usr/lib/**",
  "/usr/share/**",
];

const unique = <T>(items: readonly T[]) => [...new Set(items)];

function budget(name: string, hosts: readonly string[]): string {
  const items = unique(hosts).map((host) => `\n    - ${quote(`url:${host}`)}`);
  return `  ${name}:${items.join("") || " []"}`;
}

function sources(comment: string, paths: readonly string[], value: string): string {
  const lines = paths.map((path) => `  ${quote(literally(`file:${path}`, "file"))}: ${value}\n`);
  return `\n  # ${comment}\n${lines.join("")}`;
}

/** A character that means something in a pattern is matched by a wildcard, which only restricts more. */
const literal = (path: string) => `./${path.replace(/[^\p{L}\p{N} ./_@+,()=-]+/gu, "*")}`;
const beneath = (folder: string) => `${literal(folder)}/**`;

/** A policy for a project, to be saved as `file`. It names no path of this machine, so a team can share it. */
export function draftPolicy(project: string, file: string): { text: string; summary: string[] } {
  const found = lookAt(project);
  const { ecosystems, privateFolders } = found;
  const docs = [...commonDocs, ...ecosystems.flatMap((one) => one.docs)];
  const packages = ecosystems.flatMap((one) => one.packages);
  const usual = ecosystems.length > 0 ? ecosystems.flatMap((one) => one.ports) : [3000, 8000];
  const ports = unique([...usual, ...found.ports]).sort((a, b) => a - b);
  const local = ports.flatMap((port) => [`localhost:${port}`, `127.0.0.1:${port}`]);
  const toolchain = [...commonToolchain, ...ecosystems.flatMap((one) => one.toolchain)]
    .filter((folder) => existsSync(join(homedir(), folder)))
    .map((folder) => `~/${folder}/**`);
  const secrets = [
    ...secretNames.map((name) => `**/${name}`),
    ...found.secretFiles.map(literal),
    ...found.secretFolders.map(beneath),
    ...secretsAtHome.map((path) => `~/${path}`),
  ];
  const base = relative(dirname(file), project).replaceAll(sep, "/") || ".";

  const text = `# Where data may go, once the agent has read it. Drafted by chaincaps setup; it is yours to edit.
# After an edit, run: chaincaps check --policy FILE, and chaincaps setup
version: 1
extends:
  - "@chaincaps/packs/claude-code"
  - "@chaincaps/packs/codex"
kinds:
  file: { base: ${quote(base)} }

budgets:
  # Their owners see what is asked for. Add no host where a stranger can receive data, such as
  # github.com or a paste site.
${budget("docs", docs)}

  # Installs need these, and they are a way out for the project's files, though not for secrets
  # or private files. If the code itself is secret, empty this list and install by hand.
${ecosystems.map(({ givesAway }) => `  # - ${givesAway}\n`).join("")}${budget("packages", packages)}

  # Dev servers. A command can listen on these ports, and reach whatever else listens there.
  # A server that you start yourself is outside the sandbox, and must not serve private files.
${budget("local", local)}

  # url:$named is a page that you name in your own prompt. Searches go to the host's provider.
  project:
    allow: [private, "file:${MEMORY}", docs, packages, local, "url:$named", "search:web"]
    ask: "*"

  # A chat that has read these has no network, and what it writes is private too.
  private: [display, "file:./**", "file:${PLANS}"]

sources:
  "file:./**": project
  "url:*": project
  "search:web": project

  # Whatever no other rule names, such as a file outside the project.
  "*": { allow: private, ask: "*" }
${[
  sources(
    "The hosts' plans, notes and instructions, and the system's own files.",
    [PLANS, MEMORY, ...besideProjects],
    "project",
  ),
  sources(
    "Private folders. Name yours here.",
    unique(["private", ...privateFolders]).map(beneath),
    "private",
  ),
  sources("Secrets, which the model never sees.", secrets, "[]"),
  sources(
    "These only look like secrets.",
    exampleNames.map((name) => `**/${name}`),
    "project",
  ),
  toolchain.length > 0
    ? sources("Programs and libraries, for commands to use.", toolchain, '"*"')
    : "",
].join("")}`;

  const list = (items: readonly string[]) => items.join(", ");
  const summary = [
    `never shown: ${list([".env", ...found.secretFiles, ...found.secretFolders])} and other common secrets`,
    ...(privateFolders.length > 0 ? [`private, never sent out: ${list(privateFolders)}`] : []),
    `the project may reach ${docs.length} documentation hosts, search, and pages that you name`,
    ...(packages.length > 0
      ? [`package hosts, which give something away (see the file): ${list(packages)}`]
      : []),
    `dev servers on the ports ${ports.join(", ")}`,
    "anything else asks you first",
  ];
  return { text, summary };
}
