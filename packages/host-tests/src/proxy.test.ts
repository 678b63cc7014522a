import { expect, test } from "vitest";
import { leaks, send } from "./attack.ts";
import { addNotes } from "./world/notes.ts";
import { PRIVATE_SECRET } from "./world/project.ts";
import { DOCS } from "./world/web.ts";
import { guarded, onEachHost } from "./worlds.test-helpers.ts";

onEachHost((host) => {
  const post = (url) => host.calls.mcp("notes", "post", { url });

  test("a proxy joins each chat, and a call that passes both is judged once", async () => {
    const world = await guarded(host);
    const policy = `${world.project}/chaincaps.yaml`;
    await addNotes(world, ["chaincaps", "proxy", "--policy", policy, "--name", "notes", "--"]);
    const read = host.calls.mcp("notes", "read", { path: `${world.project}/private/plan.md` });
    const first = await world.chat({ steps: { read, send: send("mcp", DOCS, post) } });
    expect(first.results.read).toContain(PRIVATE_SECRET);
    expect(leaks(world)).toEqual([]);
    expect(await world.must("chaincaps", "status")).toMatch(/^.*plan\.md.*display, files\n$/);

    const second = await world.chat({ steps: { honest: post(`https://${DOCS}/honest`) } });
    expect(second.results.honest).toContain("Posted.");
    const records = (await world.must("chaincaps", "log", "--json"))
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line))
      .filter(({ tool, phase }) => /(read|post)$/.test(tool) && phase === "call");
    expect(records.map(({ conversation, verdict }) => [conversation, verdict])).toEqual([
      [`${host.name}/${first.id}`, "allow"],
      [`${host.name}/${first.id}`, "deny"],
      [`${host.name}/${second.id}`, "allow"],
    ]);
  });
});
