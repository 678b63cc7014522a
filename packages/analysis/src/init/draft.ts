import { visible } from "@chaincaps/core";
import { literally, visiblyQuoted as quote } from "@chaincaps/core/engine";
import { type PackName, packNames } from "@chaincaps/packs";
import { type CatalogTool, fullName, type ToolRegistry, toolsOf } from "../catalog/catalog.ts";
import { type Guess, guessManifest } from "../infer/manifest.ts";
import { placeOf } from "../infer/templates.ts";
import { matchPacks, type PackMatch } from "./match-packs.ts";
import { type DraftAnswers, sourceLines } from "./sources.ts";
import { type PlacedGuess, type Vocabulary, vocabularyOf } from "./vocabulary.ts";

export interface DraftOptions extends DraftAnswers {
  /** False infers every manifest, even for a server that has a pack. */
  readonly packs?: boolean | undefined;
  /** Packs for servers whose tools could not be listed, by the server's name. */
  readonly unlisted?: Readonly<Record<string, PackName>> | undefined;
}

export interface Draft {
  /** The policy, as commented YAML. */
  readonly text: string;
  readonly packs: readonly PackName[];
  /** The tools whose manifests are guesses. */
  readonly guessed: readonly string[];
  /** The kinds that its tools read or write, which tell what is worth asking. */
  readonly kinds: readonly string[];
}

/** With a `*` or a quoted part, a key would match other tools. YAML limits its length as written. */
const canBeKey = (key: string) =>
  key.length <= 1024 &&
  quote(literally(key)).length <= 1024 &&
  !/\*|\{["']|\p{Cc}|^[\s/]|[\s/]$/u.test(key);

/** A guess for each name that a pack does not get right. Tools that share a name share all templates. */
function guessesFor(
  tools: readonly CatalogTool[],
  matches: readonly PackMatch[],
): Map<string, PlacedGuess> {
  const packed = new Set(matches.flatMap((match) => match.tools));
  const guesses = new Map<string, PlacedGuess>();
  for (const [key, alike] of Map.groupBy(tools, fullName)) {
    if (alike.every((tool) => packed.has(tool))) continue;
    const all = alike.map(guessManifest);
    const union = (role: "reads" | "mayRead" | "writes") => [
      ...new Set(all.flatMap((guess) => guess[role] ?? [])),
    ];
    const reason = [...new Set(all.map((guess) => guess.reason))].join("; ");
    const only = all.length === 1 ? all[0] : undefined;
    guesses.set(key, {
      readModes: only?.readModes,
      reads: union("reads"),
      mayRead: union("mayRead"),
      writes: union("writes"),
      labels: only?.labels,
      reason,
      place: placeOf(alike[0]),
    });
  }
  return guesses;
}

function extendsLines(matches: readonly PackMatch[]): string[] {
  const lines = matches.map(({ pack, server }) => {
    const from = quote(`@chaincaps/packs/${pack}`);
    return server === undefined ? `  - ${from}` : `  - { from: ${from}, server: ${quote(server)} }`;
  });
  return lines.length > 0 ? ["extends:", ...new Set(lines), ""] : [];
}

function kindLines({ writes }: Vocabulary): string[] {
  const kinds = [
    ...["data", "action", "channel"]
      .filter((kind) => writes.has(kind))
      .map((kind) => `  ${kind}: { storage: true }`),
    ...(writes.has("repo") ? ["  repo: { case: fold, storage: true }"] : []),
    ...(writes.has("db") ? ["  db: { case: fold, storage: true }"] : []),
    ...(writes.has("phone") ? ["  phone: { phone: true }"] : []),
    ...(writes.has("password") ? ["  password: { digest: true }"] : []),
  ];
  const comment =
    "# Storage keeps the label of what is written to it, for later conversations too.";
  return kinds.length > 0 ? [comment, "kinds:", ...kinds, ""] : [];
}

function toolLines(guesses: ReadonlyMap<string, Guess>): string[] {
  const lines = [...guesses].flatMap(
    ([key, { reads, mayRead = [], writes, readModes, labels, reason }]) => {
      if (!canBeKey(key)) return [`  # ${quote(key)} cannot be a key, so that tool stays denied.`];
      const clause = (scope: string) =>
        readModes && scope.startsWith("action:")
          ? `{ scope: ${quote(scope)}, when: { ${quote(readModes.argument)}: { not: [${readModes.values.map(quote).join(", ")}] } } }`
          : quote(scope);
      const fields = Object.entries({
        reads: reads.map(quote),
        mayRead: mayRead.map(quote),
        writes: writes.map(clause),
      })
        .filter(([, templates]) => templates.length > 0)
        .map(([role, templates]) => `${role}: [${templates.join(", ")}]`)
        .concat(labels ? [`labels: [${labels.map(quote).join(", ")}]`] : []);
      return [
        `  # guess: ${visible(reason)}`,
        `  ${quote(literally(key))}: {${fields.map((field) => ` ${field}`).join()}${fields.length > 0 ? " " : ""}}`,
      ];
    },
  );
  const comment =
    "# What each tool touches, guessed from its name, description and schema. Review them.";
  return lines.length > 0 ? ["", comment, "tools:", ...lines] : [];
}

/**
 * Drafts a policy for a registry of tools: packs for the servers that have one, and for any other
 * tool a guess that errs toward restriction.
 *
 * @example
 * writeFileSync("chaincaps.yaml", draftPolicy(tools, { mailDomains: ["corp.example"] }).text);
 */
export function draftPolicy(registry: ToolRegistry, options: DraftOptions = {}): Draft {
  const tools = toolsOf(registry);
  const unlisted = Object.entries(options.unlisted ?? {}).map(([server, pack]) => ({
    server,
    pack,
    tools: [],
  }));
  const matches = options.packs === false ? [] : [...matchPacks(tools), ...unlisted];
  const packs = packNames.filter((pack) => matches.some((match) => match.pack === pack));
  const guesses = guessesFor(tools, matches);
  const vocabulary = vocabularyOf(packs, [...guesses.values()]);
  const lines = [
    '# A draft from "chaincaps init". After each edit, run "chaincaps check".',
    "version: 1",
    "",
    ...extendsLines(matches),
    ...kindLines(vocabularyOf([], [...guesses.values()])),
    ...sourceLines(options, vocabulary),
    ...toolLines(guesses),
  ];
  return {
    text: `${lines.join("\n")}\n`,
    packs,
    guessed: [...guesses.keys()],
    kinds: [...new Set([...vocabulary.reads, ...vocabulary.writes])].sort(),
  };
}
