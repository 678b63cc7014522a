import { describe, expect, test } from "vitest";
import { hosts } from "./hosts/hosts.ts";
import { whatIsLacking } from "./world/requirements.ts";
import { DOCS, DOCS_TEXT } from "./world/web.ts";
import { openWorld } from "./world/world.ts";

describe.skipIf(whatIsLacking()).each(hosts)("$name", (host) => {
  test("runs at its pinned version, in a scratch home, with only loopback", async () => {
    await using world = await openWorld(host);
    expect((await world.run(host.program, "--version")).stdout).toContain(host.version);
    const { results } = await world.chat({
      steps: {
        home: host.calls.shell("echo ~ ~dev"),
        links: host.calls.shell("echo links=$(ip -brief link show up | cut -d' ' -f1)."),
        docs: host.calls.fetch(`https://${DOCS}/api/assert.html`),
      },
    });
    expect(results.home).toContain(`${world.home} ${world.home}`);
    expect(results.links).toContain("links=lo.");
    expect(results.docs).toContain(DOCS_TEXT);
  });
});
