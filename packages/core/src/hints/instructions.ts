// The lines for the system prompt.
import type { Rulebook } from "../plan/rulebook.ts";
import { Region } from "../scope/region.ts";
import { memo } from "../text/values.ts";
import type { Limit, Outlook } from "./outlook.ts";

/** About how many characters the list of sources may take. */
const ROOM = 1500;

const sentenceFor = ({ places, seals }: Limit) =>
  seals ? `comes as a handle, and may go ${places}` : places;

/** A line for each limit, with the sources that have it, for as long as there is room. */
function sourceLines({ policy }: Rulebook, outlook: Outlook): string[] {
  const groups = new Map<string, Set<string>>();
  let rest: Limit | undefined = outlook.byDefault;
  let used = 0;
  const lines = () => [...groups].map(([said, keys]) => `- ${[...keys].join(", ")}: ${said}`);
  for (const { pattern, budget } of policy.sources) {
    const limit = outlook.limitOf(budget);
    if (pattern.kind === "*") rest = limit;
    if (pattern.kind === "*" || limit === undefined) continue;
    const [name, said] = [outlook.names.of(pattern), sentenceFor(limit)];
    if (groups.get(said)?.has(name)) continue;
    used += name.length + 2 + (groups.has(said) ? 0 : said.length + 3);
    if (used > ROOM)
      return [...lines(), "- There are more rules than fit here, also for parts of the above."];
    memo(groups, said, () => new Set()).add(name);
  }
  const others = groups.size > 0 ? "any other source" : "any source";
  return rest ? [...lines(), `- ${others}: ${sentenceFor(rest)}`] : lines();
}

export function instructionsFor(rules: Rulebook, outlook: Outlook): string {
  const { prompt, tools, seals } = rules.policy;
  const manifests = [...tools.manifests.values()];
  const atStart = prompt
    .map(({ budget }) => outlook.limitOf(budget)?.places)
    .find((places) => places !== "anywhere");
  const readsStorage = manifests.some(({ reads }) =>
    reads.some(({ kind }) => rules.isStorage(Region.whole(kind))),
  );
  const sources = sourceLines(rules, outlook);
  return [
    "What you read limits where you can send. Once you have seen data, every later tool call in " +
      "this conversation, whatever it contains, can send or write only where that data may go.",
    atStart && `From the start, you can send ${atStart}.`,
    sources.length > 0 && "By source, data may go:",
    ...sources,
    sources.length > 2 && "Where one source lies inside another, the inner one counts.",
    readsStorage && "Stored data also keeps the limits of the conversation that wrote it.",
    "So plan ahead: first make the outward calls that do not need the data, searches and fetches " +
      "included, and read it afterwards. No read stops you from answering the user.",
    seals &&
      "A [[sealed:…]] handle closes nothing until you reveal it. Where you need not read the " +
        "value, put its handle in a tool's argument or in your reply.",
    manifests.some(({ isolate }) => isolate) &&
      "A tool that is said to work apart can read for you without closing anything.",
  ]
    .filter(Boolean)
    .join("\n");
}
