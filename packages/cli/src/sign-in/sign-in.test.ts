import { readdirSync, statSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterEach, beforeEach, describe, expect, test, vi } from "vitest";
import { sandbox } from "../cli.test-helpers.ts";
import { serve } from "../proxy-tests/proxy.test-helpers.ts";
import { fetchWithCredentials, withCredentials } from "./credentials.ts";
import { oauthServer } from "./oauth-server.test-helpers.ts";
import { SavedLogin } from "./saved-login.ts";
import { signIn } from "./sign-in.ts";
import { tokensFor } from "./tokens.ts";

let folder;
let log;
beforeEach(() => {
  const { home } = sandbox();
  [folder, log] = [join(home, "logins"), ""];
  vi.stubEnv("CHAINCAPS_HOME", home);
  vi.spyOn(process.stderr, "write").mockImplementation((line) => Boolean((log += line)));
});
afterEach(() => {
  vi.useRealTimers().unstubAllEnvs().restoreAllMocks();
  expect(log).not.toContain("SECRET");
});

const visit = (page) => void fetch(page);

async function signedIn(options = {}) {
  const server = await oauthServer();
  const login = await signIn(server.url, { visit, ...options });
  await new SavedLogin(server.url).change(() => login);
  return { server, first: login.tokens.access_token, token: tokensFor(server.url) };
}

/** Goes back from the sign-in page with these changes to the answer. */
const returningWith =
  (...changes) =>
  async (page) => {
    const { headers } = await fetch(page, { redirect: "manual" });
    for (const change of changes) {
      const back = new URL(headers.get("location"));
      for (const [name, value] of Object.entries(change)) back.searchParams.set(name, value);
      await fetch(back);
    }
  };

describe("signing in", () => {
  test("gives a token for that server alone, in a file for this user alone", async () => {
    const { server, token } = await signedIn({ scope: "more" });
    expect(server.access).toContain(await token());
    expect(server.asked).toMatchObject([{ scope: "notes more", resource: server.url.href }]);
    expect(await tokensFor(new URL("/mcp/", server.url))()).toBe(await token());
    for (const other of ["/other", "/mcp?team=2", "//localhost/mcp"])
      expect(await tokensFor(new URL(other, server.url))()).toBeUndefined();
    if (process.platform === "win32") return;
    const paths = [folder, ...readdirSync(folder).map((name) => join(folder, name))];
    expect(paths.map((path) => statSync(path).mode & 0o777)).toEqual([0o700, 0o600]);
  });

  test("works with a client that is registered already, and says when one is needed", async () => {
    const { url, grants } = await oauthServer({ metadata: { registration_endpoint: undefined } });
    await expect(signIn(url, { visit })).rejects.toThrow("--client-id");
    await signIn(url, { visit, client: { client_id: "a", client_secret: "b" } });
    expect(grants).toMatchObject([{ authorization: `Basic ${btoa("a:b")}` }]);
  });

  test("ignores an answer with another state", async () => {
    const { server } = await signedIn({ visit: returningWith({ state: "x", code: "x" }, {}) });
    expect(server.grants).toHaveLength(1);
  });

  test.each([
    [{ code: "", error: "access_denied" }, "refused (access_denied)"],
    [{ iss: "http://127.0.0.1/other" }, /issuer/i],
  ])("stops at the answer %j", async (change, message) => {
    const { url, grants } = await oauthServer();
    await expect(signIn(url, { visit: returningWith(change) })).rejects.toThrow(message);
    expect(grants).toEqual([]);
  });

  test.each(["http://sign-in.example/", "file:///sign-in"])("never opens %s", async (page) => {
    const { url } = await oauthServer({ metadata: { authorization_endpoint: page } });
    const opened = vi.fn();
    await expect(signIn(url, { visit: opened })).rejects.toThrow("needs https");
    expect(opened).not.toHaveBeenCalled();
  });

  test.each([
    [200, "SECRET=1&token_type=bearer"],
    [500, "access_token=SECRET"],
    [400, '{"error":"invalid_request","error_description":"SECRET"}'],
  ])("does not repeat the token endpoint's answer %i %s", async (status, body) => {
    const token_endpoint = await serve((_, response) => response.writeHead(status).end(body));
    const { url } = await oauthServer({ metadata: { token_endpoint } });
    await expect(signIn(url, { visit })).rejects.toThrow(/^(?!.*SECRET).*gave no token/s);
  });

  test("finds the challenge behind a redirect", async () => {
    const { url, asked } = await oauthServer();
    await signIn(new URL("/mcp/old", url), { visit });
    expect(asked).toMatchObject([{ scope: "notes" }]);
  });

  test("says so if the server has no OAuth", async () => {
    const url = new URL(await serve((_, response) => response.writeHead(401).end()));
    await expect(signIn(url, { visit })).rejects.toThrow("offers no OAuth sign-in");
  });
});

describe("renewal", () => {
  test("happens once for all proxies that had the refused token", async () => {
    const { server, first, token } = await signedIn();
    const all = await Promise.all([token, token, tokensFor(server.url)].map((one) => one(first)));
    expect([...new Set([first, ...all, await token(first)])]).toEqual([...server.access]);
    expect(server.grants).toHaveLength(2);
  });

  test("comes before a token runs out", async () => {
    const { server, first, token } = await signedIn();
    vi.setSystemTime(Date.now() + 3_500_000);
    expect([first, await token()]).toEqual([...server.access]);
  });

  test("is tried again after an outage, and not after the sign-in has been ended", async () => {
    const { server, first, token } = await signedIn();
    server.isDown = true;
    expect([await token(first), log]).toEqual([first, expect.stringContaining("another try")]);
    server.isDown = false;
    const second = await token(first);
    expect([first, second]).toEqual([...server.access]);
    server.refresh.clear();
    expect([await token(second), readdirSync(folder)]).toEqual([undefined, []]);
  });

  test("gets past the lock of a process that died, and a damaged file is no sign-in", async () => {
    const { server, first, token } = await signedIn();
    const file = join(folder, readdirSync(folder)[0]);
    writeFileSync(`${file}.lock`, "");
    utimesSync(`${file}.lock`, 0, 0);
    expect([first, await token(first)]).toEqual([...server.access]);
    writeFileSync(file, '{"v":1');
    expect(await token()).toBeUndefined();
  });

  test("serves an SDK client too, which is told what to do without a sign-in", async () => {
    const { server } = await signedIn();
    const ask = () => fetchWithCredentials({ url: server.url })(server.url);
    server.access.clear();
    expect((await ask()).status).toBe(405);
    for (const tokens of [server.access, server.refresh]) tokens.clear();
    await expect(ask()).rejects.toThrow(`chaincaps login ${server.url.href}`);
  });
});

describe("advice", () => {
  const challenge = 'Bearer resource_metadata="https://a.example/about"';
  const adviceFor = (url, refusal, headers = {}) =>
    withCredentials({ url: new URL(url), headers }).advice({ status: 401, ...refusal });

  test.each([
    ["https://a.example/mcp?key=SECRET", challenge],
    ["https://a.example/SECRET/mcp", "Bearer"],
  ])("does not repeat %s", (url, given) => {
    expect(adviceFor(url, { challenge: given })).toMatch(/^(?!.*SECRET).*chaincaps login URL/);
  });

  test("names the header that was given, or the scope that is lacking", () => {
    const url = "https://a.example/mcp";
    expect(adviceFor(url, { challenge }, { Authorization: "a" })).toMatch("Replace that token");
    expect(adviceFor(url, { status: 403, challenge })).toBeUndefined();
    const lacking = `${challenge}, error="insufficient_scope", scope="notes:write"`;
    expect(adviceFor(url, { status: 403, challenge: lacking })).toMatch("--scope");
    expect(log).toContain("notes:write");
  });
});
