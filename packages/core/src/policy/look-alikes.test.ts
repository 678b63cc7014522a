import { expect, test } from "vitest";
import { createGuard, definePolicy, parsePolicy } from "../mod.ts";
import { literally } from "./look-alikes.ts";

function warningsOf(policy) {
  const warnings = [];
  definePolicy({ version: 1, ...policy }, { onWarning: (text) => warnings.push(text) });
  return warnings;
}

test.each(
  String.raw`
  file:/hr/pay-202?.csv file:/hr/pay-202[0-9].csv file:/(hr|legal)/** file:/hr|legal/** file:/hr/.*
  file:/hr/pay-.*.csv file:/hr/.+ file:/!(public)/** file:/srv/!public/** file:/@(hr)/** file:/^hr/**
  file:**/*.pem$ file:**/[Ss]ecrets/** file:**/*.[ch] file:/q[1234].csv file:/pay-[12].csv file:/[!p]*
  file:/[[:digit:]] file:/[a-zA-Z]/** file:/plan-[abc] file:**/pay\d.csv file:/hr/... file:/hr/＊
  email:.*@corp.test url:a.test/pay-202?.csv url:a.test/v?/** url:a.test/(hr|legal)/** db:hr_% repo:acme/.*`
    .trim()
    .split(/\s+/),
)("warns of %s, unless it is quoted", (key) => {
  expect(warningsOf({ sources: { [key]: [] } })).toEqual([expect.stringContaining("no wildcard")]);
  expect(warningsOf({ sources: { [literally(key, key.split(":")[0])]: [] } })).toEqual([]);
});

test.each([
  ...String.raw`
  file:/app/[id]/** file:/app/[...slug]/** file:/app/[[...slug]]/** file:/app/[user-id].tsx
  file:/app/(group)/** file:/app/(..)photo/** file:/app/@modal/** file:/app/+page.svelte file:/c++/**
  file:/app/users-[group]/** file:/photo[1].jpg file:**/.env.* file:**/.* file:~/.* file:/a/secret.*
  file:C:\Users\dan\.ssh\** file:/app/$id.tsx file:/100%/** file:/yahoo!/** url:[::1]:* user:auth0|5f7c8ec7
  url:a.test/search?q=* url:a.test/a?b=(c|d)&e[0]=? url:a.test/a?raw url:a.test/a%20b email:a+b@corp.test`
    .trim()
    .split(/\s+/),
  "file:/Program Files (x86)/**",
  "file:/plan [final].pdf",
])("takes %s for a name", (key) => {
  expect(warningsOf({ sources: { [key]: [] } })).toEqual([]);
});

test("warns wherever a pattern restricts, and not where it only permits", () => {
  const odd = "file:/a?";
  const when = (within) => ({ t: { writes: { scope: "k:a", when: { path: { within } } } } });
  for (const policy of [
    { budgets: { a: { allow: "*", except: odd } } },
    { budgets: { a: { allow: "*", except: "b" }, b: odd } },
    { assert: [{ source: "file:/a", never: odd }] },
    { tools: { t: { reads: "file:/(a|b)/{name}" } } },
    { tools: { "delete_(a|b)": {} } },
    { tools: when(odd) },
    { tools: when("b"), budgets: { b: odd } },
  ])
    expect(warningsOf(policy)).toHaveLength(1);
  const tools = { t: { reads: "file:{a?}", writes: "url:a.test/s?{b ?? c|keys}" } };
  expect(warningsOf({ budgets: { a: odd }, tools })).toEqual([]);
});

test("a warning has its place and both fixes", () => {
  const warnings = [];
  const onWarning = (text) => warnings.push(text);
  parsePolicy('version: 1\nsources:\n  "file:/v[0-9]/**": []', { file: "p.yaml", onWarning });
  expect(warnings).toEqual([
    'p.yaml:3:3: warning: In "file:/v[0-9]/**", "[0-9]" is no wildcard: the rule applies only to a name that is spelled so.\n' +
      "  fix: Use * for any characters within a segment, or write one pattern for each. " +
      `If the name really is spelled so, write "file:/v{'[0-9]'}/**".`,
  ]);
});

test("what is quoted matches those very characters", async () => {
  const sources = { "doc:v{'[0-9]'}/**": [] };
  const tools = { "read{'?'}": { reads: "doc:{name}" } };
  const chat = createGuard({ policy: { version: 1, sources, tools } }).conversation("chat");
  const status = async (name) => (await chat.admit({ tool: "read?", args: { name } })).status;
  expect([await status("v[0-9]/a"), await status("v1/a")]).toEqual(["refused", "admitted"]);
});
