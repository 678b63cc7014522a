import { isLoopback } from "@chaincaps/mcp/proxy";
import {
  auth,
  extractWWWAuthenticateParams,
  LATEST_PROTOCOL_VERSION,
  OAuthClientFlowError,
  type OAuthClientInformationMixed,
  type OAuthClientProvider,
  type OAuthDiscoveryState,
  type OAuthTokens,
  RegistrationRejectedError,
} from "@modelcontextprotocol/client";
import { UsageError } from "../command.ts";
import { openCallback } from "./callback.ts";
import { codeOf } from "./error-code.ts";
import { type Fetch, fetchLikeProxy } from "./fetch.ts";
import type { Login } from "./saved-login.ts";

export interface SignInOptions {
  /** Takes the person to the page on which they sign in. */
  readonly visit: (page: URL) => void;
  /** One that is registered already. Without it, ChainCaps registers itself. */
  readonly client?: OAuthClientInformationMixed | undefined;
  readonly scope?: string | undefined;
  /** Where the browser comes back to. By default a free one. */
  readonly port?: number | undefined;
}

/** What the SDK's flow finds out, step by step. */
interface Progress {
  discovery?: OAuthDiscoveryState;
  client?: OAuthClientInformationMixed | undefined;
  verifier?: string;
  tokens?: OAuthTokens;
}

/** Runs the MCP SDK's authorisation code flow for one server. It stores nothing. */
export async function signIn(serverUrl: URL, options: SignInOptions): Promise<Login> {
  const fetchFn: Fetch = (url, init) =>
    fetchLikeProxy(checked(new URL(url), serverUrl), {
      ...init,
      signal: AbortSignal.timeout(30_000),
    });
  const challenge = await challengeOf(serverUrl, fetchFn);
  const { resourceMetadataUrl } = challenge;
  const scope = [challenge.scope ?? [], options.scope ?? []].flat().join(" ") || undefined;
  const callback = await openCallback(options.port ?? 0);
  const progress: Progress = { client: options.client };
  const provider: OAuthClientProvider = {
    redirectUrl: callback.url,
    clientMetadata: {
      client_name: "ChainCaps",
      redirect_uris: [callback.url],
      grant_types: ["authorization_code", "refresh_token"],
      response_types: ["code"],
      token_endpoint_auth_method: "none",
    },
    sdkLogger: {},
    state: () => callback.state,
    discoveryState: () => progress.discovery,
    saveDiscoveryState: (discovery) => void (progress.discovery = discovery),
    clientInformation: () => progress.client,
    saveClientInformation: (client) => void (progress.client = client),
    codeVerifier: () => progress.verifier ?? "",
    saveCodeVerifier: (verifier) => void (progress.verifier = verifier),
    tokens: () => undefined,
    saveTokens: (tokens) => void (progress.tokens = tokens),
    redirectToAuthorization: (page) => options.visit(checked(page, serverUrl)),
  };
  try {
    const flow = { serverUrl, resourceMetadataUrl, scope, fetchFn };
    await auth(provider, flow).catch((error: unknown) => {
      throw progress.discovery && !progress.client
        ? unregistered(progress.discovery, error)
        : error;
    });
    const answer = await callback.answer();
    const authorizationCode = answer.get("code");
    if (!authorizationCode)
      throw new UsageError(`the sign-in was refused (${answer.get("error") ?? "no code"}).`);
    const iss = answer.get("iss") ?? undefined;
    await auth(provider, { ...flow, authorizationCode, iss }).catch((error: unknown) => {
      if (error instanceof UsageError || error instanceof OAuthClientFlowError) throw error;
      throw new UsageError(`the authorisation server gave no token (${codeOf(error)}).`);
    });
  } finally {
    callback.close();
  }
  const { discovery, client, tokens } = progress;
  if (!discovery || !client || !tokens) throw new UsageError("the sign-in gave no token.");
  return {
    authorizationServer: discovery.authorizationServerUrl,
    metadata: discovery.authorizationServerMetadata,
    resource: discovery.resourceMetadata?.resource,
    client,
    tokens,
    issued: Date.now(),
  };
}

/** Codes and tokens never cross a network in the clear, and a remote server cannot point us at this machine's ports. */
function checked(url: URL, server: URL): URL {
  const isLocal = isLoopback(url);
  if (isLocal ? isLoopback(server) && /^https?:$/.test(url.protocol) : url.protocol === "https:")
    return url;
  throw new UsageError(
    `the sign-in would use ${url.protocol}//${url.host}. It needs https, and loopback is only for a server on loopback.`,
  );
}

/** What the server says to a client that has no token: where its metadata is, and the scope to ask for. */
async function challengeOf(server: URL, fetch: Fetch, redirects = 3) {
  const params = {
    protocolVersion: LATEST_PROTOCOL_VERSION,
    capabilities: {},
    clientInfo: { name: "chaincaps", version: "1" },
  };
  const response = await fetch(server, {
    method: "POST",
    headers: { "content-type": "application/json", accept: "application/json, text/event-stream" },
    body: JSON.stringify({ jsonrpc: "2.0", id: 0, method: "initialize", params }),
  });
  await response.body?.cancel();
  // Many servers send /mcp on to /mcp/ before they ask for a token.
  const next = URL.parse(response.headers.get("location") ?? "", server.href);
  if ([307, 308].includes(response.status) && next?.origin === server.origin && redirects > 0)
    return challengeOf(next, fetch, redirects - 1);
  return extractWWWAuthenticateParams(response);
}

function unregistered(discovery: OAuthDiscoveryState, error: unknown): unknown {
  const metadata = discovery.authorizationServerMetadata;
  const isRefusal = error instanceof RegistrationRejectedError;
  if (!metadata && isRefusal) {
    return new UsageError(
      "the server offers no OAuth sign-in. If it takes a token, give that to the proxy with --bearer-env.",
    );
  }
  if (!isRefusal && (!metadata || metadata.registration_endpoint)) return error;
  return new UsageError(
    "the authorisation server does not let ChainCaps register itself. Register a client there with " +
      "the redirect URL http://127.0.0.1:PORT/callback, and give --client-id and --port.",
  );
}
