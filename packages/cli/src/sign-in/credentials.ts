import type { ServerAddress } from "@chaincaps/mcp/proxy";
import { headerAdvice, signInAdvice } from "./advice.ts";
import { type Fetch, fetchLikeProxy } from "./fetch.ts";
import { tokensFor } from "./tokens.ts";

/** A server with its credentials: those that the user gave, or else those of `chaincaps login`. */
export function withCredentials(address: ServerAddress): ServerAddress {
  const { url, headers = {} } = address;
  const hasOwn = url.username || Object.keys(headers).some((name) => /^authorization$/i.test(name));
  if (hasOwn) return { ...address, advice: headerAdvice };
  return { ...address, token: tokensFor(url), advice: (refusal) => signInAdvice(url, refusal) };
}

/** For an SDK client of the server: a `fetch` with the proxy's credentials. A 401 throws, with the advice as its `code`. */
export function fetchWithCredentials(address: ServerAddress): Fetch {
  const { token, advice } = withCredentials(address);
  return async (url, init) => {
    const send = (bearer: string | undefined) => {
      const headers = new Headers(init?.headers);
      if (bearer !== undefined) headers.set("authorization", `Bearer ${bearer}`);
      return fetchLikeProxy(url, { ...init, headers });
    };
    const first = new URL(url).origin === address.url.origin ? await token?.() : undefined;
    let response = await send(first);
    const second = response.status === 401 && first !== undefined ? await token?.(first) : first;
    if (second !== first) {
      await response.body?.cancel();
      response = await send(second);
    }
    if (response.status !== 401) return response;
    await response.body?.cancel();
    const challenge = response.headers.get("www-authenticate") ?? "";
    const code = `HTTP status 401. ${advice?.({ status: 401, challenge }) ?? ""}`;
    throw Object.assign(new Error(code), { code });
  };
}
