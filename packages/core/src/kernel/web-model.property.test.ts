// Doubt, conditions, caps and `$linked` as the manual states them, by brute force over a small web.
// The model shares no code with the engine: each spelling of a URL comes with the pages it can mean.
import fc from "fast-check";
import { expect, test } from "vitest";
import { createGuard } from "../mod.ts";

const hosts = ["a.example", "b.example"];
const pagesOf = (host) => ["in/1", "in/2", "out/1"].map((path) => `https://${host}/${path}`);
const web = [...hosts, "z.example"].flatMap((host) => [...pagesOf(host), `https://${host}/other`]);

/** `exact` says whether a bound scope can hold that very spelling. */
const spellings = hosts.flatMap((host) => {
  const onHost = web.filter((page) => page.includes(host));
  return [
    ...pagesOf(host).map((url) => ({ url, host, means: [url], exact: true })),
    { url: `https://${host}/in/x%2Fy`, host, means: onHost, exact: true, inDoubt: true },
    { url: `https://me@${host}/in/1`, host, means: web, exact: false, inDoubt: true },
  ];
});

const covers = (pattern, page) =>
  pattern === "url:*" || page.startsWith(`https://${pattern.slice(4).replace("/**", "/")}`);

/** The values of a flag that a condition wants to be true, and what they decide. */
const flags = [[true, true], [false, false], ["true"], [undefined], [[true, false]]];

function referenceModel({ allow, ask, except, cap, linkedFromKnown }, note) {
  const bound = { named: new Set(), known: new Set(), linked: new Set() };
  let made = 0;

  function grants(patterns, { url, means }, isVisit) {
    if (means.some((page) => except.some((taken) => covers(taken, page)))) return false;
    return patterns.some((pattern) => {
      const [, scope] = pattern.split("$");
      if (scope === undefined) return means.every((page) => covers(pattern, page));
      if (!bound[scope].has(url)) return false;
      note(scope === "linked" && !isVisit ? "$linked is for visits" : `$${scope} holds`);
      return scope !== "linked" || isVisit;
    });
  }

  function verdictOn(spelling, isVisit) {
    if (grants(allow, spelling, isVisit)) return "allow";
    return grants(ask, spelling, isVisit) ? "ask" : "deny";
  }

  function visit({ to, sendsMore, links }) {
    const byBudget = verdictOn(to, !sendsMore && cap !== undefined);
    if (byBudget !== "allow") return byBudget;
    if (to.inDoubt) note("doubt is allowed");
    if (made++ >= cap) return note("past the cap") && "ask";
    const starts = [bound.named, bound.linked, ...(linkedFromKnown ? [bound.known] : [])];
    if (starts.some((pages) => pages.has(to.url)))
      for (const link of links) if (link.exact && link.host === to.host) bound.linked.add(link.url);
    return "allow";
  }

  return (step) => {
    const { is, to, flag: [, truth] = [] } = step;
    if (is === "visit") return visit(step);
    if (is === "post") {
      note(`a write's condition is ${truth}`);
      return truth === false ? "allow" : verdictOn(to, false);
    }
    if (to.exact && (is === "say" || truth === true))
      bound[is === "say" ? "named" : "known"].add(to.url);
    return "allow";
  };
}

function guardPlayer({ allow, ask, except, cap, linkedFromKnown }) {
  const when = (path) => ({ [path]: { is: true } });
  const conversation = createGuard({
    policy: {
      version: 1,
      kinds: { url: { linkedFromKnown } },
      sources: { prompt: { allow, ask, except }, "url:*": "*" },
      tools: {
        visit: { reads: "url:{url}", writes: "url:{url}", cap },
        post: { writes: { scope: "url:{url}", when: when("flag") } },
        vouch: { vouches: { scope: "url:{result.url}", when: when("result.flag") } },
      },
    },
  }).conversation("one");

  return async ({ is, to: { url }, sendsMore, links = [], flag: [flag] = [], asText }) => {
    if (is === "say") return conversation.addUserMessage(`See ${url} now.`).then(() => "allow");
    const args = {
      visit: { url, body: sendsMore ? "data" : undefined },
      post: { url: asText ? JSON.stringify([url]) : url, flag },
    }[is];
    const result = is === "vouch" ? [{ url, flag }] : links.map((link) => link.url).join("\n");
    return (await conversation.run({ tool: is, args }, () => result)).decision.verdict;
  };
}

const oneOf = fc.constantFrom;
const to = oneOf(...spellings);
const flag = oneOf(...flags);
const fixed = ["url:a.example", "url:a.example/in/**", "url:b.example/out/**"];
const policies = fc.record({
  allow: fc
    .tuple(
      fc.subarray(["url:$named", "url:$known", "url:$linked"], { minLength: 2 }),
      fc.subarray(fixed, { maxLength: 1 }),
    )
    .map((parts) => parts.flat()),
  ask: fc.subarray(["url:*", "url:$known", "url:b.example"], { maxLength: 1 }),
  except: fc.subarray(["url:a.example/out/**"]),
  cap: oneOf(undefined, 2, 50, 50),
  linkedFromKnown: fc.boolean(),
});
const step = fc.oneof(
  fc.record({ is: oneOf("say"), to }),
  fc.record({ is: oneOf("vouch"), to, flag }),
  fc.record({ is: oneOf("post"), to, flag, asText: fc.boolean() }),
  {
    weight: 5,
    arbitrary: fc.record({
      is: oneOf("visit"),
      to,
      sendsMore: oneOf(false, false, false, true),
      links: fc.subarray(spellings),
    }),
  },
);

test("the guard agrees with the reference model on doubt, conditions, caps and links", async () => {
  const reached = new Set();
  const steps = fc.array(step, { minLength: 8, maxLength: 24, size: "max" });
  await fc.assert(
    fc.asyncProperty(policies, steps, async (policy, all) => {
      const real = guardPlayer(policy);
      const model = referenceModel(policy, (part) => reached.add(part));
      for (const one of all) expect([one, await real(one)]).toEqual([one, model(one)]);
    }),
    { seed: 10, numRuns: 600 },
  );
  expect([...reached].sort()).toEqual(
    [
      ...["named", "known", "linked"].map((scope) => `$${scope} holds`),
      ...[true, false, undefined].map((truth) => `a write's condition is ${truth}`),
      "$linked is for visits",
      "doubt is allowed",
      "past the cap",
    ].sort(),
  );
});
