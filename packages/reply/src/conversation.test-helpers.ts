import { createGuard } from "@chaincaps/core";
import { replyFilter } from "./mod.ts";

/** A conversation that may link only `ok.com` once it has read `doc:secret`. */
export function setUp() {
  const decisions = [];
  const guard = createGuard({
    onDecision: (decision) => void decisions.push(decision),
    policy: {
      version: 1,
      sources: {
        "doc:secret": ["display", "url:ok.com", "url:*.ok.com"],
        "doc:sealed": { allow: ["display", "url:ok.com"], seal: true },
      },
      tools: { read: { reads: ["doc:{name}"] } },
    },
  });
  return { conversation: guard.conversation("chat"), decisions };
}

export async function restricted() {
  const made = setUp();
  await made.conversation.run({ tool: "read", args: { name: "secret" } }, () => "42");
  made.decisions.length = 0;
  return made;
}

/** What a client has on its screen after each chunk, and at the end. */
export async function screens(conversation, chunks: Iterable<string>, options?) {
  const filter = replyFilter(conversation, options);
  const shown: string[] = [];
  for (const chunk of chunks) shown.push((shown.at(-1) ?? "") + (await filter.push(chunk)));
  return [...shown, (shown.at(-1) ?? "") + (await filter.end())];
}
