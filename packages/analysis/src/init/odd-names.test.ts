import { createGuard, parsePolicy } from "@chaincaps/core";
import { expect, test } from "vitest";
import { checkPolicy, draftPolicy } from "../mod.ts";

const falseWildcards = async (policy) =>
  (await checkPolicy(policy)).findings.filter(({ code }) => code === "false-wildcard");

test("a draft spells out what a reader could not see, and still names each tool", async () => {
  const marks = ["\u202e", "\u200b", "\u3164", "\u2028", "\u00a0", "\u{e0041}", "?"];
  const tools = marks.map((mark) => ({
    name: `send_${mark}mail`,
    server: `a${mark}b`,
    description: `Sends${mark} mail.`,
    inputSchema: { properties: { to: { type: "string" }, [`cc${mark}`]: { type: "string" } } },
  }));
  const { text } = draftPolicy(tools, { folders: ["/srv/v[0-9]"] });
  expect(text).toMatch(/^[ -~\n]*$/);
  const policy = parsePolicy(text);
  const guard = createGuard({ policy });
  expect(tools.filter(({ name, server }) => !guard.hasManifest(name, server))).toEqual([]);
  expect(await falseWildcards(policy)).toEqual([]);
});

test("check fails on a wildcard that is none", async () => {
  const text = 'version: 1\nsources:\n  "file:/pay-202?.csv": []';
  const policy = parsePolicy(text, { onWarning: () => undefined });
  expect(await falseWildcards(policy)).toMatchObject([
    { severity: "error", rule: { key: "file:/pay-202?.csv", line: 3 } },
  ]);
});
