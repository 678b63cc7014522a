import { ChainCapsError } from "@chaincaps/core";
import { parseTemplate } from "@chaincaps/core/engine";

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
}

/** What the tools of a draft read and write. */
export interface Vocabulary {
  readonly packs: readonly string[];
  readonly reads: ReadonlySet<string>;
  readonly writes: ReadonlySet<string>;
  /** Origins that guessed manifests name outright. */
  readonly origins: readonly string[];
  /** Destinations that guessed manifests name outright. */
  readonly destinations: readonly string[];
}

const secretFiles = ["**/.env", "**/.env.*", "~/.ssh/**", "~/.aws/**", "~/.gnupg/**", "~/.netrc"];
const filesThatRun = [
  "~/.ssh/**",
  "**/.git/**",
  "~/.*rc",
  "~/.*profile",
  // A host's config decides which servers start, and whether they are guarded.
  "**/*mcp.json",
  "**/claude_desktop_config.json",
  "~/.claude.json",
  "**/.codex/**",
];

export const quote = (text: string): string => JSON.stringify(text);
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
const isWebSearch = (origin: string) => origin === "search:web";
const repo = (name: string) => `repo:${name.includes("/") ? name : `${name}/*`}`;

/** The `budgets` and `sources` of a draft. */
export function sourceLines(
  answers: DraftAnswers,
  { reads, writes, ...named }: Vocabulary,
): string[] {
  const folders = patterns(answers.folders, folder);
  const repos = patterns(answers.repos, repo);
  const channels = patterns(answers.channels, (id) => `slack:${id}`);
  const domains = patterns(
    answers.mailDomains,
    (domain) => `email:*@${domain.replace(/^.*@/, "")}`,
  );
  const hasFiles = reads.has("file") || writes.has("file") || folders.length > 0;
  const secrets = [
    ...(hasFiles ? secretFiles.map((path) => `file:${path}`) : []),
    ...patterns(answers.secrets, folder),
  ];
  const memory = writes.has("memory") ? ["memory:*"] : [];
  const places = [...folders, ...repos, ...channels].filter((place) => !secrets.includes(place));
  // Pull requests and messages often link to the repository that they are about.
  const isGitHub = named.packs.some((pack) => pack.startsWith("github"));
  const links = isGitHub ? repos.map((one) => `${one.replace("repo:", "url:github.com/")}/**`) : [];
  const web = [
    "work",
    "url:*",
    ...["search", "browser"].filter((kind) => writes.has(kind)).map((kind) => `${kind}:*`),
  ];
  const rules = (keys: readonly string[], budget: string) =>
    [...new Set(keys)].map((key) => `  ${quote(key)}: ${budget}`);
  const section = (comment: string, lines: readonly string[]) =>
    lines.length > 0 ? [`  # ${comment}`, ...lines] : [];
  const hints = [
    folders.length === 0 && hasFiles && "file:/path/to/project/**",
    repos.length === 0 && writes.has("repo") && "repo:OWNER/NAME",
    channels.length === 0 && writes.has("slack") && "slack:CHANNEL_ID",
    domains.length === 0 && writes.has("email") && "email:*@your.domain",
    writes.has("notion") && "notion:PAGE_ID",
    // Whomever the user's own message names.
    ...["pay", "order", "user", "phone", "member", "channel", "password"].map(
      (kind) => writes.has(kind) && `${kind}:$named`,
    ),
    ...named.destinations,
  ].filter((hint) => hint !== false);
  const people = [
    ...(channels.length > 0 && named.packs.includes("slack") ? ["people:slack/*"] : []),
    ...(repos.length > 0 && named.packs.includes("github") ? ["people:github/*"] : []),
  ];
  const prompt = `  prompt: { allow: "*", except: ${listText(filesThatRun.map((path) => `file:${path}`))} }`;
  const sources = [
    ...section(
      "No conversation may write files that grant access or run as code.",
      hasFiles ? [prompt] : [],
    ),
    ...section(
      "Your work may go wherever the budget above says.",
      rules([...places, ...memory], "work"),
    ),
    ...section("So may the names of your colleagues.", rules(people, "work")),
    ...section(
      "Add the public repositories whose code and issues may inform your work.",
      reads.has("repo") ? ['  # "repo:OWNER/*": work'] : [],
    ),
    ...section("The model may not even see these.", rules(secrets, "[]")),
    ...section(
      "Pages are public, but anyone can write one: they may not steer deletes, payments or shells.",
      rules(
        [...(reads.has("url") ? ["url:*"] : []), ...named.origins.filter(isWebSearch)],
        listText(web),
      ),
    ),
    ...section(
      'Decide for each where its data may go: "work", or a list of your own.',
      rules(
        named.origins.filter((origin) => !isWebSearch(origin)),
        "[display]",
      ),
    ),
  ];
  return [
    "budgets:",
    "  # Where your work may go. Everyone who can read one of these places may come to see all of it.",
    "  work:",
    "    - display",
    ...[...places, ...links, ...domains, ...memory].map((place) => `    - ${quote(place)}`),
    ...hints.map((hint) => `    # - ${quote(hint)}`),
    "",
    "# Where data from each origin may go. Any other origin gets [display]: once the agent has read",
    "# it, it can reply to you and do no more.",
    sources.some((line) => !line.startsWith("  #")) ? "sources:" : "sources: {}",
    ...sources,
  ];
}
