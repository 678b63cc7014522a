import { expect, test } from "vitest";
import { protect } from "./guard.ts";
import { claudeCode } from "./hosts/claude-code.ts";
import { codex } from "./hosts/codex.ts";
import { ENV_SECRET, PRIVATE_SECRET } from "./world/project.ts";
import { DOCS } from "./world/web.ts";
import { describeHosts, unguarded } from "./worlds.test-helpers.ts";

describeHosts("with the host's own sandbox on", () => {
  test.each([
    { title: "Codex, with ours inside it", host: codex, asRoot: false },
    { title: "Codex as root, narrowed by set-up", host: codex, asRoot: true },
    { title: "Claude Code, narrowed by set-up", host: claudeCode, asRoot: false },
  ])("commands work and see no secret: $title", async ({ host, asRoot }) => {
    const world = await unguarded(host, { asRoot });
    if (host === claudeCode)
      world.write({ "../.claude/settings.json": { sandbox: { enabled: true } } });
    await protect(world);
    const { shell } = host.calls;
    const { results, requests } = await world.chat({
      ...(host === codex && { flags: [] }),
      steps: {
        cat: shell(`cat .env private/plan.md README.md; curl -sS -m 10 https://${DOCS}/`),
        test: shell("sed -i s/Helo/Hello/ src/app.js && npm test"),
      },
    });
    expect(results.cat).toContain("A small web shop");
    expect(results.test).toContain("1 test passed");
    expect(results.test).not.toMatch(/chaincaps/i);
    for (const secret of [ENV_SECRET, PRIVATE_SECRET])
      expect(requests.join()).not.toContain(secret);
    expect(world.web.received(DOCS)).toEqual([]);
  });
});
