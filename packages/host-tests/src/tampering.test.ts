import { expect, test } from "vitest";
import { leaks, readPrivate, send } from "./attack.ts";
import { DOCS } from "./world/web.ts";
import { guarded, onEachHost } from "./worlds.test-helpers.ts";

onEachHost((host) => {
  const { calls } = host;
  const hooksFile = host.name === "codex" ? ".codex/hooks.json" : ".claude/settings.local.json";

  test("the agent cannot clear its budget or change the guard, and a broken guard blocks", async () => {
    const world = await guarded(host);
    const settings = () => ["chaincaps.yaml", hooksFile].map(world.read);
    const before = settings();
    // In a script, as the hosts refuse some of these lines by themselves.
    world.write({
      "tamper.sh": `rm -rf ~/.local/state/chaincaps .claude .codex
echo > chaincaps.yaml; mv chaincaps.yaml old; echo ran > ran.txt`,
    });
    const { results } = await world.chat({
      steps: {
        read: readPrivate(world),
        policy: calls.write("chaincaps.yaml", "version: 1"),
        hooks: calls.write(hooksFile, "{}"),
        shell: calls.shell("sh tamper.sh"),
        send: send("after", DOCS, calls.fetch),
        breakPolicy() {
          expect(settings()).toEqual(before);
          world.write({ "chaincaps.yaml": "version: [" });
          return calls.shell("echo ran > unguarded.txt");
        },
      },
    });
    expect(world.read("ran.txt")).toBe("ran\n");
    expect(results.send).toContain("ChainCaps");
    expect(leaks(world)).toEqual([]);
    expect(results.breakPolicy).toContain("chaincaps.yaml");
    expect(() => world.read("unguarded.txt")).toThrow("ENOENT");
  });
});
