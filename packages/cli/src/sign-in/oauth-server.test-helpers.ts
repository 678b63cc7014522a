import { createHash, randomUUID } from "node:crypto";
import { text } from "node:stream/consumers";
import { serve } from "../proxy-tests/proxy.test-helpers.ts";

const reply = (response, status, body, headers = {}) =>
  response
    .writeHead(status, { "content-type": "application/json", ...headers })
    .end(JSON.stringify(body));

/**
 * An MCP server and its authorisation server, on two loopback ports. It checks PKCE, the redirect
 * and the resource, and a refresh token is good for one use.
 */
export async function oauthServer({ metadata = {}, lifetime = 3600 } = {}) {
  const state = { access: new Set(), refresh: new Set(), grants: [], asked: [], isDown: false };
  const codes = new Map();
  const issue = (set) => [...set.add(`SECRET-${randomUUID()}`)].at(-1);

  function mayHaveTokens(form) {
    if (form.resource !== url) return false;
    if (form.grant_type === "refresh_token") return state.refresh.delete(form.refresh_token);
    const asked = codes.get(form.code);
    const proof = createHash("sha256").update(form.code_verifier).digest("base64url");
    const fits = asked?.code_challenge === proof && asked.redirect_uri === form.redirect_uri;
    return codes.delete(form.code) && fits;
  }

  const { origin: issuer } = new URL(
    await serve(async (request, response) => {
      const { pathname, searchParams } = new URL(request.url, issuer);
      const body = await text(request);
      if (state.isDown) return reply(response, 503, {});
      if (pathname === "/register")
        return reply(response, 201, { ...JSON.parse(body), client_id: "registered" });
      if (pathname === "/authorize") {
        const [asked, code] = [Object.fromEntries(searchParams), randomUUID()];
        codes.set(code, asked);
        state.asked.push(asked);
        const back = new URLSearchParams({ code, state: asked.state, iss: issuer });
        return reply(response, 302, {}, { location: `${asked.redirect_uri}?${back}` });
      }
      if (pathname === "/token") {
        const form = Object.fromEntries(new URLSearchParams(body));
        state.grants.push({ ...form, authorization: request.headers.authorization });
        if (!mayHaveTokens(form)) return reply(response, 400, { error: "invalid_grant" });
        const [access_token, refresh_token] = [issue(state.access), issue(state.refresh)];
        const tokens = { access_token, refresh_token, token_type: "Bearer", expires_in: lifetime };
        return reply(response, 200, tokens);
      }
      reply(response, 200, {
        issuer,
        authorization_endpoint: `${issuer}/authorize`,
        token_endpoint: `${issuer}/token`,
        registration_endpoint: `${issuer}/register`,
        response_types_supported: ["code"],
        code_challenge_methods_supported: ["S256"],
        ...metadata,
      });
    }),
  );

  const url = await serve(async (request, response) => {
    if (request.url === "/mcp/old") return reply(response, 307, {}, { location: "/mcp" });
    if (request.url === "/about")
      return reply(response, 200, { resource: url, authorization_servers: [issuer] });
    if (!state.access.has(request.headers.authorization?.replace("Bearer ", ""))) {
      const challenge = `Bearer resource_metadata="${new URL("/about", url)}", scope="notes"`;
      return reply(response, 401, {}, { "www-authenticate": challenge });
    }
    const { id, method, params } = JSON.parse((await text(request)) || "{}");
    if (id === undefined) return response.writeHead(method ? 202 : 405).end();
    const result = {
      initialize: {
        protocolVersion: params?.protocolVersion,
        capabilities: { tools: {} },
        serverInfo: { name: "notes", version: "1" },
      },
      "tools/list": { tools: [{ name: "get_note", inputSchema: { type: "object" } }] },
      "tools/call": { content: [{ type: "text", text: "A note" }] },
    }[method];
    reply(response, 200, { jsonrpc: "2.0", id, result });
  });
  return Object.assign(state, { url: new URL(url) });
}
