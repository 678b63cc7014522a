import { expect, onTestFinished, test, vi } from "vitest";
import { clientOf, numberOf, serverOf, stateHint, varsOf } from "./proxy-arguments.ts";

const server = (values, command = []) =>
  serverOf({ header: [], "header-env": [], ...values }, command);
const client = (values) => clientOf({ "allow-host": [], ...values });
const url = "http://localhost:1/mcp";

test("headers come from flags and from the environment, and the store's URL stays with us", () => {
  vi.stubEnv("KEY", "secret").stubEnv("CHAINCAPS_STORE", "redis://:secret@localhost");
  onTestFinished(() => void vi.unstubAllEnvs());
  const values = { url, header: ["X-A: b: c"], "header-env": ["X-Key=KEY"], "bearer-env": "KEY" };
  expect(server(values).headers).toEqual({
    "x-a": "b: c",
    "x-key": "secret",
    authorization: "Bearer secret",
  });
  expect(server({}, ["srv"]).env).not.toHaveProperty("CHAINCAPS_STORE");
});

test("a listener is on loopback, however it is written", () => {
  const addresses = ["80", ":80", "localhost:80", "[::1]:80"].map((listen) => client({ listen }));
  expect(addresses.map(({ host, port }) => `${host} ${port}`)).toEqual([
    ...Array(3).fill("127.0.0.1 80"),
    "::1 80",
  ]);
});

test("a hint points to the proxy's own state, and never quotes the store's URL", () => {
  expect(stateHint({ store: "redis://:secret@localhost" })).toBe(" (with the proxy's --store)");
  expect(stateHint({ home: "/state" })).toContain("CHAINCAPS_HOME");
  expect(stateHint({})).toBe("");
});

test("dotted variables nest", () => {
  expect(varsOf(["a.b=1", "a.c=x=y", "d="])).toEqual({ a: { b: "1", c: "x=y" }, d: "" });
});

test.each([
  [/either the server's command/, () => server({ url }, ["srv"])],
  [/http:\/\/ or https:\/\//, () => server({ url: "ftp://localhost" })],
  [/CHAINCAPS_UNSET is not set/, () => server({ url, "bearer-env": "CHAINCAPS_UNSET" })],
  [/does not allow/, () => server({ url, header: ["X-A: a\r\nX-B: b"] })],
  [/loopback only/, () => client({ listen: "0.0.0.0:80" })],
  [/need --listen/, () => client({ "conversation-header": "X-Chat" })],
  [
    /would clean the budget/,
    () => client({ listen: "0", "conversation-header": "Mcp-Session-Id" }),
  ],
  [/would clean the budget/, () => client({ listen: "0", "conversation-header": "Authorization" })],
  [/conflicts/, () => varsOf(["a=1", "a.b=2"])],
  [/takes a number/, () => numberOf("10s", "--timeout", 0)],
])("bad usage says %s", (reason, parse) => expect(parse).toThrow(reason));
