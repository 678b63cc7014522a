import type { ServerAddress } from "@chaincaps/mcp/proxy";
import { warn } from "../output.ts";
import { codeOf } from "./error-code.ts";
import { fetchLikeProxy } from "./fetch.ts";
import { LOCK_MS, type Login, SavedLogin } from "./saved-login.ts";

/** The answers with which an authorisation server ends a sign-in. After any other it may still hold. */
const endings = ["invalid_grant", "invalid_client", "unauthorized_client"];

/** The access tokens of a server's sign-in. It is read for each request, so a new one needs no restart. */
export function tokensFor(url: URL): NonNullable<ServerAddress["token"]> {
  const saved = new SavedLogin(url);
  let renewal: Promise<Login | undefined> | undefined;
  const renewOnce = (old: Login) =>
    (renewal ??= saved
      // Another process may have renewed it while this one waited for its turn.
      .change((now) => (now?.issued === old.issued ? renewed(now) : now))
      .catch((error: unknown) => {
        warn(`the sign-in could not be renewed (${codeOf(error)}), and is kept for another try.`);
        return old;
      })
      .finally(() => (renewal = undefined)));

  return async (refused) => {
    const login = saved.read();
    if (!login?.tokens.refresh_token) return login?.tokens.access_token;
    const isSpent = login.tokens.access_token === refused || isNearlyOver(login);
    return (isSpent ? await renewOnce(login) : login)?.tokens.access_token;
  };
}

function isNearlyOver({ issued, tokens: { expires_in: seconds } }: Login): boolean {
  return seconds ? Date.now() > issued + 0.9 * seconds * 1000 : false;
}

async function renewed(login: Login): Promise<Login | undefined> {
  const signal = AbortSignal.timeout(LOCK_MS / 2);
  const { refreshAuthorization } = await import("@modelcontextprotocol/client");
  try {
    const tokens = await refreshAuthorization(login.authorizationServer, {
      metadata: login.metadata,
      resource: login.resource,
      clientInformation: login.client,
      refreshToken: login.tokens.refresh_token ?? "",
      fetchFn: (url, init) => fetchLikeProxy(url, { ...init, signal }),
    });
    return { ...login, tokens, issued: Math.max(Date.now(), login.issued + 1) };
  } catch (error) {
    if (!endings.includes(codeOf(error))) throw error;
    warn(`the authorisation server has ended the sign-in (${codeOf(error)}).`);
    return undefined;
  }
}
