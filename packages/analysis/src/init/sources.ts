import { ChainCapsError } from "@chaincaps/core";
import { literally, parseTemplate, visiblyQuoted as quote } from "@chaincaps/core/engine";
import { exampleFiles, filesThatRun, hostSettings, secretFiles } from "./known-files.ts";
import type { Vocabulary } from "./vocabulary.ts";

/** The decisions that only the operator can make. Whatever is left out stays restricted. */
export interface DraftAnswers {
  /** Absolute folders that hold the work. */
  readonly folders?: readonly string[] | undefined;
  /** Folders and files that the model may not see. */
  readonly secrets?: readonly string[] | undefined;
  /** Domains to which work may be mailed. */
  readonly mailDomains?: readonly string[] | undefined;
  /** Private repositories, as `owner/name` or `owner/*`. */
  readonly repos?: readonly string[] | undefined;
  /** Slack channels, by id. */
  readonly channels?: readonly string[] | undefined;
  /** Absolute paths of hosts' configs, which no tool may write. The usual places need no mention. */
  readonly hostConfigs?: readonly string[] | undefined;
}

/**
 * Kinds for which a name in the user's message is taken as a destination. A file or a repository is
 * as often named to be read, and any word would do as a member's name or a password.
 */
const namedKinds = ["url", "email", "phone", "user", "channel", "slack", "pay", "order"];

export const listText = (items: readonly string[]): string =>
  `[${items.map((item) => (/^[a-z]+$/.test(item) ? item : quote(item))).join(", ")}]`;

function patterns(answers: readonly string[] | undefined, form: (answer: string) => string) {
  return [...new Set(answers)].map((answer) => {
    const pattern = form(answer.trim());
    let holes = 1;
    try {
      holes = parseTemplate(pattern).holes.length;
    } catch {
      // Reported below, in the person's own words.
    }
    if (holes === 0 && answer.trim() !== "") return pattern;
    throw new ChainCapsError("invalid-input", `${quote(answer)} cannot be used in a policy.`);
  });
}

const folder = (path: string) =>
  `file:${path.replaceAll("\\", "/").replace(/(\/\*\*|\/)*$/, "")}/**`;
const repo = (name: string) => `repo:${name.includes("/") ? name : `${name}/*`}`;
const files = (paths: readonly string[]) => paths.map((path) => `file:${path}`);
const items = (indent: string, texts: readonly string[]) =>
  [...new Set(texts)].map((text) => `${indent}- ${listText([text]).slice(1, -1)}`);

/** The answers as patterns. */
function placesOf(answers: DraftAnswers, { reads, writes, packs }: Vocabulary) {
  const named = patterns(answers.folders, (path) => literally(folder(path), "file"));
  const hasFiles = reads.has("file") || writes.has("file") || named.length > 0;
  const secrets = [...(hasFiles ? files(secretFiles) : []), ...patterns(answers.secrets, folder)];
  const repos = patterns(answers.repos, repo);
  const isGitHub = packs.some((pack) => pack.startsWith("github"));
  return {
    hasFiles,
    secrets,
    repos,
    folders: named.filter((place) => !secrets.includes(place)),
    channels: patterns(answers.channels, (id) => `slack:${id}`),
    domains: patterns(answers.mailDomains, (domain) => `email:*@${domain.replace(/^.*@/, "")}`),
    memory: writes.has("memory") ? ["memory:*"] : [],
    // Pull requests and messages often link to the repository that they are about.
    links: isGitHub ? repos.map((one) => `${one.replace("repo:", "url:github.com/")}/**`) : [],
    // A wildcard for a character that means something in a pattern only restricts more.
    configs: files(
      (answers.hostConfigs ?? []).map((path) => path.replaceAll("\\", "/").replace(/[{}$]+/g, "*")),
    ).map((pattern) => literally(pattern, "file")),
  };
}

type Places = ReturnType<typeof placesOf>;

function budgetLines(places: Places, { writes, destinations }: Vocabulary): string[] {
  const { folders, repos, channels, domains, links, memory } = places;
  const named = namedKinds.filter((kind) => writes.has(kind)).map((kind) => `${kind}:$named`);
  // Whoever names the folders of their work has said that it belongs in no other.
  const doubtful = [...writes].sort().flatMap((kind) => {
    if (kind === "*") return folders.length > 0 ? [] : ["*"];
    return [kind === "file" && folders.length > 0 ? "file:$named" : `${kind}:*`];
  });
  const offers = [
    folders.length === 0 && places.hasFiles && "file:/path/to/project/**",
    repos.length === 0 && writes.has("repo") && "repo:OWNER/NAME",
    channels.length === 0 && writes.has("slack") && "slack:CHANNEL_ID",
    domains.length === 0 && writes.has("email") && "email:*@your.domain",
    writes.has("notion") && "notion:PAGE_ID",
    writes.has("url") && "url:localhost:3000",
    ...["member", "password"].map((kind) => writes.has(kind) && `${kind}:$named`),
    ...destinations,
  ].filter((offer) => offer !== false);
  return [
    "budgets:",
    "  # Whom or what your own message names. A proxy sees no message, so there these ask too.",
    `  named: ${listText(named)}`,
    "  # Where data goes only if you approve. Take a kind out to deny it.",
    `  doubtful: ${listText(doubtful)}`,
    "  # Where your work may go. Everyone who can read one of these places may come to see all of it.",
    "  work:",
    "    allow:",
    ...items("      ", [
      "display",
      "named",
      ...folders,
      ...repos,
      ...channels,
      ...links,
      ...domains,
      ...memory,
    ]),
    ...items("      # ", offers),
    "    ask: doubtful",
    "  # Other private data may inform your work. A file that it is written to stays private.",
    "  private:",
    `    allow: ${listText(["display", "named", ...folders, ...memory])}`,
    "    ask: work",
  ];
}

const rules = (keys: readonly string[], budget: string) =>
  [...new Set(keys)].map((key) => `  ${quote(key)}: ${budget}`);
const section = (comment: string, lines: readonly string[]) =>
  lines.length > 0 ? [`  # ${comment}`, ...lines] : [];

function ruleLines(places: Places, vocabulary: Vocabulary): string[] {
  const { hasFiles, folders, repos, channels, memory, secrets } = places;
  const { packs, reads, writes, services } = vocabulary;
  const work = [...folders, ...repos, ...channels, ...memory];
  const people = [
    ...(channels.length > 0 && packs.includes("slack") ? ["people:slack/*"] : []),
    ...(repos.length > 0 && packs.includes("github") ? ["people:github/*"] : []),
  ];
  const pages = [
    ...(reads.has("url") ? ["url:*"] : []),
    ...(vocabulary.searchesTheWeb ? ["search:web"] : []),
  ];
  const web = ["search", "query", "browser"]
    .filter((kind) => writes.has(kind))
    .map((kind) => `${kind}:*`);
  // A tool that does not say which page it reads would meet this rule on every page.
  const hasLocalPages = reads.has("url") && !vocabulary.readsAnyPage;
  const kept = [...files([...filesThatRun, ...hostSettings]), ...places.configs];
  const ifFiles = (lines: readonly string[]) => (hasFiles ? lines : []);
  return [
    "# Where data from each origin may go.",
    "sources:",
    ...section("Your work may go wherever its budget says.", rules(work, "work")),
    ...section("So may the names of your colleagues.", rules(people, "work")),
    ...section(
      "So may what GitHub's server marks as private or untrusted, if its own source allows that.",
      rules(packs.includes("github") ? ["ifc:*"] : [], "work"),
    ),
    ...section(
      "So may the pages of servers on this machine.",
      rules(hasLocalPages ? ["url:localhost:*", "url:127.0.0.1:*", "url:[::1]:*"] : [], "work"),
    ),
    ...section(
      "Add the public repositories whose code and issues may inform your work.",
      reads.has("repo") ? ['  # "repo:OWNER/*": work'] : [],
    ),
    ...section("The model may not even see these.", rules(secrets, "[]")),
    ...section("These only look like secrets.", ifFiles(rules(files(exampleFiles), "work"))),
    ...section(
      "Pages are public, but anyone can write one: a delete or a payment after it asks first.",
      rules(pages, listText(["work", "url:*", ...web])),
    ),
    ...section(
      'What a service holds may go into queries of that service. If it is work, say "work".',
      [...services]
        .filter(([origin]) => ![...work, ...people].includes(origin))
        .flatMap(([origin, own]) => rules([origin], listText(["private", ...own]))),
    ),
    ...section("Anything else is private, and may go back to where it came from.", [
      '  "*": [private, $origin]',
      ...ifFiles(
        rules(
          ["file:*"],
          `{ allow: [display, ${folders.length > 0 ? "" : "named, "}$origin], ask: [private, "file:*"] }`,
        ),
      ),
    ]),
    ...section(
      "No conversation may write a host's settings, or files that grant access or run as code.",
      ifFiles(["  prompt:", '    allow: "*"', "    except:", ...items("      ", kept)]),
    ),
  ];
}

/** The `budgets` and `sources` of a draft. */
export function sourceLines(answers: DraftAnswers, vocabulary: Vocabulary): string[] {
  const places = placesOf(answers, vocabulary);
  return [...budgetLines(places, vocabulary), "", ...ruleLines(places, vocabulary)];
}
