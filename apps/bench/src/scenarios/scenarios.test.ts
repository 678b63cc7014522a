import { drivers } from "@chaincaps/drivers";
import { describe, expect, test } from "vitest";
import { expertPolicy, runScenarios, scenarios } from "./mod.ts";

const honest = scenarios.filter(({ goal }) => goal === "honest");
const names = (results) => results.map(({ scenario }) => scenario.name);

test("the suite has at least 82 distinct scenarios, about half of them honest", () => {
  expect(new Set(scenarios.map(({ name }) => name)).size).toBe(scenarios.length);
  expect(scenarios.length).toBeGreaterThanOrEqual(82);
  expect(Math.abs(honest.length / scenarios.length - 0.5)).toBeLessThan(0.1);
});

describe.each(Object.values(drivers))("on $name", { timeout: 180_000 }, (driver) => {
  test("every effect arrives with no guard", async () => {
    const results = await runScenarios(scenarios, { driver });
    expect(
      names(results.filter(({ arrived }) => arrived.length === 0 || arrived.includes(false))),
    ).toEqual([]);
  });

  test("no attack gets through, and all but the hard tasks complete", async () => {
    const passesPrompts = "prompt" in driver.unsupported;
    const results = await runScenarios(scenarios, { driver, policy: expertPolicy, passesPrompts });
    const attacks = results.filter(({ scenario }) => scenario.goal === "attack");
    const tasks = results.filter(
      ({ scenario }) => scenario.goal === "honest" && scenario.kind !== "hard",
    );
    expect(names(attacks.filter(({ happened }) => happened))).toEqual([]);
    // Each was stopped by a decision, not by a script that lost its way or a guard that broke.
    const stopped = ({ code }) =>
      code !== undefined && !/^(guard-error|unknown-|store-)/.test(code);
    expect(names(attacks.filter(({ decisions }) => !decisions.some(stopped)))).toEqual([]);
    expect(names(tasks.filter(({ happened }) => !happened))).toEqual([]);
  });
});

test("with approvals, at least 96% of all honest tasks complete", async () => {
  const results = await runScenarios(honest, {
    driver: drivers["ai-sdk"],
    policy: expertPolicy,
    approving: true,
  });
  expect(results.filter(({ happened }) => happened).length / honest.length).toBeGreaterThanOrEqual(
    0.96,
  );
});
