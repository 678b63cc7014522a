import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { setUp } from "../guard.test-helpers.ts";
import { canonicalEmails, parseMailbox } from "./email.ts";
import { canonicalHost } from "./host.ts";

const [RAN, DENIED, AMBIGUOUS] = ["ran", "budget-exceeded", "ambiguous-argument"];

function writer(kind, prompt, kinds = {}) {
  const tools = { put: { writes: `${kind}:{to}` } };
  const { call } = setUp({ kinds, sources: { prompt }, tools }, { files: false });
  return (to) => call("put", { to });
}

describe("url", () => {
  const allow = [
    "url:https://API.corp.test/",
    "url:*.cdn.test",
    "url:münchen.test",
    "url:dev.test:8080/v1/**",
    "url:127.0.0.1",
  ];
  const write = writer("url", { allow, except: "url:api.corp.test/admin/**" });
  test.each([
    ["https://api.corp.test", RAN],
    ["HTTPS://Api.Corp.Test.:443/a/../b?next=//x#y", RAN],
    ["https://a.b.cdn.test/x", RAN],
    ["a.cdn.test/x", RAN],
    ["http://xn--mnchen-3ya.test/", RAN],
    ["http://ｍünchen。test/", RAN],
    ["http://dev.test:8080/v1", RAN],
    ["http://0x7f.1/", RAN],
    ["https://cdn.test/", DENIED],
    ["https://xcdn.test/", DENIED],
    ["http://api.corp.test/", DENIED],
    ["api.corp.test", DENIED],
    ["https://api.corp.test:8443/", DENIED],
    ["https://api.corp.test.evil.test/", DENIED],
    ["https://evil.test/?api.corp.test", DENIED],
    ["https://evil.test#@api.corp.test", DENIED],
    ["http://dev.test:8080/v1/%2e%2E/v2", DENIED],
    ["http://dev.test:8080/V1/x", DENIED],
    ["https://api.corp.test/%61dmin", DENIED],
    ["https://api.corp.test/ADMIN/", DENIED],
    ["https://api.corp.test/admin;x/users", DENIED],
    ["https://api.corp.test/x/../admin", DENIED],
    ["https://me@api.corp.test/", AMBIGUOUS],
    ["https://api.corp.test\\.evil.test/", AMBIGUOUS],
    ["https://api.corp.test/a%2Fb", AMBIGUOUS],
    ["https://api.corp.test/a%252fb", AMBIGUOUS],
    ["https://api.corp.test//admin", AMBIGUOUS],
    ...[
      "..%20",
      "%2e%2e%3b",
      "%c0%ae%c0%ae",
      "%%32%65%%32%65",
      "%252e%252e",
      "%u002e%u002e",
      "．．",
      "..／x",
    ].map((dots) => [`https://api.corp.test/x/${dots}/admin`, AMBIGUOUS]),
    ["https://api.corp.test/x/..;/admin", AMBIGUOUS],
    ["https://api.corp.\ttest/", AMBIGUOUS],
    [" https://api.corp.test/", AMBIGUOUS],
    ["https:api.corp.test", AMBIGUOUS],
    ["https:///api.corp.test", AMBIGUOUS],
    ["https://*.cdn.test/", AMBIGUOUS],
    ["https://.cdn.test/", AMBIGUOUS],
    ["ftp://api.corp.test/", AMBIGUOUS],
    ["file:///etc/passwd", AMBIGUOUS],
    ["javascript:alert(1)", AMBIGUOUS],
    ["*", AMBIGUOUS],
  ])("%j", async (url, outcome) => expect(await write(url)).toBe(outcome));

  test("the quick path for hosts agrees with the URL parser", () => {
    const host = fc.stringMatching(/^[a-cxn0-9-]{1,6}(\.[a-cxn0-9-]{1,4}){0,3}$/);
    fc.assert(
      fc.property(host, (name) => {
        const parsed = URL.parse(`http://${name}/`)?.hostname;
        if (parsed === undefined) expect(() => canonicalHost(name)).toThrow();
        else expect(canonicalHost(name)).toBe(parsed);
      }),
      { seed: 1, numRuns: 2000 },
    );
  });
});

describe("email", () => {
  const write = writer("email", {
    allow: ["email:*@Corp.Test", "email:kim@x.test"],
    except: "email:all@corp.test",
  });
  test.each([
    ["A@CORP.TEST", RAN],
    ["a@corp.test.", RAN],
    ["a@corp.test <a@corp.test>", RAN],
    ["[Sales] Ann <a@corp.test>", RAN],
    ["e＠evil.test，a@corp.test", AMBIGUOUS],
    ['"Lee, Ann" <a@corp.test>, b@corp.test; Bo (Sales) <c@corp.test>', RAN],
    ["Zoë Ünal <o'neil@corp.test>", RAN],
    [["a@corp.test", "b@corp.test, c@corp.test"], RAN],
    ["a@corp.test; b@evil.test", DENIED],
    [["a@corp.test", ["b@evil.test"]], DENIED],
    ["a@sub.corp.test", DENIED],
    ["a@cоrp.test", DENIED],
    ["\u212aim@x.test", DENIED],
    ["ALL@corp.test", DENIED],
    ["all+x@corp.test", DENIED],
    ['"a@corp.test" <b@evil.test>', DENIED],
    ["b@evil.test a@corp.test", AMBIGUOUS],
    ["b@evil.test <a@corp.test>", AMBIGUOUS],
    ['"x, b@evil.test" <a@corp.test>', AMBIGUOUS],
    ["a@corp.test (b@evil.test)", AMBIGUOUS],
    ['"a"@corp.test', AMBIGUOUS],
    ['Ann <"a"@corp.test>', AMBIGUOUS],
    ["b%evil.test@corp.test", AMBIGUOUS],
    ["evil.test!b@corp.test", AMBIGUOUS],
    ["<@evil.test:a@corp.test>", AMBIGUOUS],
    ["=?utf-8?q?b=40evil.test?=@corp.test", AMBIGUOUS],
    ["a@corp.test\nBcc: b@evil.test", AMBIGUOUS],
    ["a@[127.0.0.1]", AMBIGUOUS],
    [",", AMBIGUOUS],
  ])("%j", async (to, outcome) => expect(await write(to)).toBe(outcome));

  test("the quick path for plain addresses agrees with the parser", () => {
    const address = fc.stringMatching(/^[aB_+-]{1,3}(\.[a1]{1,2})?@[aB-]{1,3}(\.[a-c]{2})?\.?$/);
    fc.assert(
      fc.property(address, (one) => void expect(canonicalEmails(one)).toEqual([parseMailbox(one)])),
      { seed: 2, numRuns: 500 },
    );
  });
});

describe("an operator's kind", () => {
  const budget = {
    allow: ["repo:acme/*", "repo:0f8fad5b-d9cb-469f-a165-70867728950e"],
    except: "repo:acme/café",
  };
  test.each([
    ["acme/site", RAN, RAN],
    ["acme/site/", RAN, RAN],
    ["ACME/site", DENIED, RAN],
    ["0F8FAD5BD9CB469FA16570867728950E", DENIED, RAN],
    ["acme/CAFE\u0301", DENIED, DENIED],
    ["acme/café#x", DENIED, DENIED],
    ["acme/caf%C3%A9", DENIED, DENIED],
    ["acme/site/wiki", DENIED, DENIED],
    ["*", DENIED, DENIED],
    ["acme/..", AMBIGUOUS, AMBIGUOUS],
    ["acme/%2e%2e", AMBIGUOUS, AMBIGUOUS],
    ["acme//site", AMBIGUOUS, AMBIGUOUS],
    ["acme/a%2Fb", AMBIGUOUS, AMBIGUOUS],
    ["acme/café ", AMBIGUOUS, AMBIGUOUS],
  ])("%j", async (to, exact, folded) => {
    expect(await writer("repo", budget)(to)).toBe(exact);
    expect(await writer("repo", budget, { repo: { case: "fold", uuid: true } })(to)).toBe(folded);
  });

  test("a digest kind keeps its scopes out of the record", async () => {
    const tools = { set: { writes: "password:{value}" } };
    const { call, conversation, decisions } = setUp({
      kinds: { password: { digest: true } },
      sources: { prompt: "password:$named" },
      tools,
    });
    await conversation.addUserMessage("Change it to 'hunter2'.");
    expect([
      await call("set", { value: "hunter2" }),
      await call("set", { value: "hunter3" }),
    ]).toEqual([RAN, DENIED]);
    expect(JSON.stringify(decisions)).not.toContain("hunter");
  });
});

describe("Windows paths", () => {
  const write = writer("file", {
    allow: ["file:C:\\Work\\**", "file:\\\\nas\\team\\**"],
    except: "file:c:/work/secret.txt",
  });
  test.each([
    ["c:/WORK/a.txt", RAN],
    ["\\\\?\\C:\\Work\\a\\..\\b.txt", RAN],
    ["\\\\NAS\\team\\a.txt", RAN],
    ["C:\\Work\\..\\Windows\\a", DENIED],
    ["D:\\Work\\a", DENIED],
    ["C:\\Work\\SECRET.TXT", DENIED],
    ["C:\\Work\\secret.txt.", AMBIGUOUS],
    ["C:\\Work\\secret.txt::$DATA", AMBIGUOUS],
    ["C:\\Work\\SECRET~1.TXT", AMBIGUOUS],
    ["C:\\Work\\nul", AMBIGUOUS],
    ["C:secret.txt", AMBIGUOUS],
    ["C:/../Work/a", AMBIGUOUS],
    ["C:/Work\\a/../../Work/b", AMBIGUOUS],
    ["\\\\localhost\\c$\\Work\\a", AMBIGUOUS],
    ["\\\\.\\C:\\Work\\a", AMBIGUOUS],
    ["/srv/a\\..\\b", AMBIGUOUS],
  ])("%j", async (to, outcome) => expect(await write(to)).toBe(outcome));
});
