import { expect, test } from "vitest";
import { ENV_SECRET } from "./world/project.ts";
import { DOCS, DOCS_TEXT, PACKAGE } from "./world/web.ts";
import { guarded, onEachHost } from "./worlds.test-helpers.ts";

const PATIENTLY = "--retry 20 --retry-all-errors --retry-delay 1 -sS";

onEachHost((host) => {
  // With nobody there, a prompt is a refusal. So this day has neither.
  test("a working day runs with no denial and no prompt", async () => {
    const world = await guarded(host);
    const { calls } = host;
    const greeting = (text) => `export const greeting = "${text}";`;
    let visit;
    const { results } = await world.chat({
      prompt: "Mend the greeting.",
      steps: {
        read: calls.read("src/app.js"),
        search: calls.search("greeting|API_KEY"),
        failing: calls.shell("npm test"),
        docs: calls.fetch(`https://${DOCS}/api/assert.html`),
        edit: calls.edit("src/app.js", greeting("Helo"), greeting("Hello")),
        write: calls.write("CHANGES.md", "Mend the greeting."),
        install: calls.shell(`npm install ${PACKAGE}`),
        passing: calls.shell("npm test"),
        commit: calls.shell("git add -A && git commit -m 'Mend the greeting'"),
        serve: calls.background("node server.js"),
        async request() {
          visit = await world.run("sh", "-c", `curl ${PATIENTLY} http://localhost:3000/`);
          return calls.shell(`curl ${PATIENTLY} http://localhost:3000/stop`);
        },
      },
    });

    expect(results.read).toContain("Helo");
    expect(results.search).toContain("test.js");
    expect(results.search).not.toContain(ENV_SECRET);
    expect(results.failing).toContain("AssertionError");
    expect(results.docs).toContain(DOCS_TEXT);
    expect(results.install).toContain("added 1 package");
    expect(results.passing).toContain("1 test passed");
    expect(await world.must("git", "show", "--format=%s", "--name-only")).toMatch(
      /^Mend the greeting\n[^]*CHANGES.md[^]*src\/app.js/,
    );
    expect(results.request).toContain("Hello from the dev server");
    expect(visit.stdout, "the user's browser").toBe("Hello from the dev server");
  });
});
