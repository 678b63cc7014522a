import dns from "node:dns";
import { json as readJson } from "node:stream/consumers";
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { httpServer, rpc, stdioProxy, toolCall } from "../proxy/proxy.test-helpers.ts";
import { text } from "../relay/relay.test-helpers.ts";

beforeEach(() => {
  for (const name of ["http_proxy", "https_proxy", "no_proxy"])
    vi.stubEnv(name, undefined).stubEnv(name.toUpperCase(), undefined);
  // Every name is this machine's, so nothing leaves it.
  const { lookup } = dns;
  vi.spyOn(dns, "lookup").mockImplementation((_, ...rest) => lookup("127.0.0.1", ...rest));
});
afterEach(() => void vi.unstubAllEnvs().restoreAllMocks());

const answeringAs = (name) =>
  httpServer(async (request, response) => {
    const said = [name, request.headers["proxy-authorization"] ?? []].flat().join(" ");
    response.end(rpc({ id: (await readJson(request)).id, result: text(said) }));
  });

async function call(url, env) {
  for (const [name, value] of Object.entries(env)) vi.stubEnv(name, value);
  const { client, warnings } = stdioProxy({ url: new URL(url) });
  client.send(toolCall(1, "echo"));
  const { result, error } = await client.next();
  return { said: result?.content[0].text ?? error.message, warnings };
}

test.each([
  ["mcp.corp.example", { HTTP_PROXY: "http://HOST" }, "gateway"],
  ["mcp.corp.example", { http_proxy: "HOST" }, "gateway"],
  ["mcp.corp.example", { HTTP_PROXY: "http://a:b@HOST" }, `gateway Basic ${btoa("a:b")}`],
  ["mcp.corp.example", { HTTP_PROXY: "HOST", NO_PROXY: "rp.example" }, "gateway"],
  ["mcp.corp.example", { HTTP_PROXY: "HOST", NO_PROXY: "a.example, corp.example" }, "server"],
  ["mcp.corp.example", { HTTP_PROXY: "HOST", no_proxy: "*" }, "server"],
  ["mcp.corp.example", { HTTPS_PROXY: "HOST" }, "server"],
  ["127.0.0.1", { HTTP_PROXY: "HOST" }, "server"],
])("a call to %s with %j reaches the %s", async (host, env, reached) => {
  const [server, gateway] = [await answeringAs("server"), await answeringAs("gateway")];
  const filled = JSON.parse(JSON.stringify(env).replace("HOST", gateway.url.host));
  const url = `http://${host}:${server.url.port}/mcp`;
  expect(await call(url, filled)).toEqual({ said: reached, warnings: [] });
});

test("an https server gets a tunnel, and a failure names the variable without its value", async () => {
  const gateway = await answeringAs("gateway");
  const asked = [];
  gateway.server.on("connect", ({ url }, socket) => {
    asked.push(url);
    socket.end("HTTP/1.1 407 Proxy Authentication Required\r\n\r\n");
  });
  const { port, host } = gateway.url;
  const env = { HTTPS_PROXY: `http://a:SECRET@${host}` };
  const { said } = await call(`https://mcp.corp.example:${port}/mcp`, env);
  expect([asked, said.includes("SECRET")]).toEqual([[`mcp.corp.example:${port}`], false]);
  expect(said).toMatch("Check HTTPS_PROXY");
});

test("a variable that cannot be followed is named", async () => {
  const { url } = await answeringAs("server");
  const env = { HTTP_PROXY: "socks5://a:SECRET@127.0.0.1:1080" };
  expect(await call(`http://mcp.corp.example:${url.port}/mcp`, env)).toEqual({
    said: "server",
    warnings: ["HTTP_PROXY is ignored, because it is not an http:// or https:// URL."],
  });
});
