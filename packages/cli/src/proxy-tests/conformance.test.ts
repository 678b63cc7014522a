import { spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, expect, test } from "vitest";
import { sandbox } from "../cli.test-helpers.ts";
import { conformanceHandler } from "./fixtures/conformance-http.test-helpers.ts";
import {
  fixtureProgram,
  listening,
  openPolicy,
  programOf,
  proxied,
  serve,
} from "./proxy.test-helpers.ts";

const [node, suite] = programOf("conformance");

/** Runs the official suite, and gives the checks that passed and the scenarios with no failure. */
async function runSuite(box, url, revision) {
  const output = join(box.directory, crypto.randomUUID());
  const args = [suite, "server", "--url", url, "--requirements", revision, "-o", output];
  await once(spawn(node, args, { cwd: box.directory, stdio: "ignore" }), "exit");
  const runs = readdirSync(output).map((folder) => ({
    scenario: /^server-(.*)-\d{4}-\d\d-\d\dT/.exec(folder)[1],
    checks: JSON.parse(readFileSync(join(output, folder, "checks.json"), "utf8")),
  }));
  return {
    scenarios: runs
      .filter(({ checks }) => checks.every(({ status }) => status !== "FAILURE"))
      .map(({ scenario }) => scenario),
    checks: runs.flatMap(({ scenario, checks }) =>
      checks.filter(({ status }) => status === "SUCCESS").map(({ id }) => `${scenario}: ${id}`),
    ),
  };
}

function scoredScenarios(revision) {
  const requirements = readFileSync(
    join(dirname(suite), "..", "requirements", `${revision}.yaml`),
    "utf8",
  );
  return [.../^server:\n([^]*?)^client:/m.exec(requirements)[1].matchAll(/^ {2}- (\S+)/gm)].map(
    ([, name]) => name,
  );
}

const missing = (wanted, got) => wanted.filter((name) => !got.includes(name));

// The suite gives some streams 600 ms, which a loaded machine can miss with or without a proxy.
describe.each([
  ["2025-11-25", 30],
  ["2026-07-28", 37],
])("the conformance suite for %s", { timeout: 300_000, retry: 2 }, (revision, scoredCount) => {
  const scored = scoredScenarios(revision);

  test("passes through the proxy all that it passes directly", async () => {
    const box = sandbox({ "policy.yaml": openPolicy });
    const url = await serve(conformanceHandler);
    const direct = await runSuite(box, url, revision);
    expect([scored.length, missing(scored, direct.scenarios)]).toEqual([scoredCount, []]);

    const guarded = await runSuite(box, await listening(box, "--url", url), revision);
    expect(missing(direct.checks, guarded.checks)).toEqual([]);
    expect(missing(direct.scenarios, guarded.scenarios)).toEqual([]);
  });

  test("passes with the server on stdio", async () => {
    const box = sandbox({ "policy.yaml": openPolicy });
    const guarded = await runSuite(box, await listening(box, "--", ...fixtureProgram), revision);
    expect(missing(scored, guarded.scenarios)).toEqual([]);
  });

  // Each session of the older revision would start a proxy of its own.
  if (revision !== "2026-07-28") return;
  test("passes from HTTP to stdio and back to HTTP", async () => {
    const box = sandbox({ "policy.yaml": openPolicy });
    const inner = proxied("--url", await serve(conformanceHandler));
    const guarded = await runSuite(box, await listening(box, "--", ...inner), revision);
    expect(missing(scored, guarded.scenarios)).toEqual([]);
  });
});
