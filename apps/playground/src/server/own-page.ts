import type { HttpBindings } from "@hono/node-server";
import type { MiddlewareHandler } from "hono";
import { HTTPException } from "hono/http-exception";
import { timingSafeEqual } from "hono/utils/buffer";
import { TOKEN_HEADER } from "../protocol.ts";

function forbid(message: string): never {
  throw new HTTPException(403, { message });
}

/**
 * Lets through only the playground's own page. `Host` keeps out a name that was pointed at
 * loopback, `Origin` another site's requests, and the token whatever has not loaded the page.
 */
export function ownPageOnly(token: string): MiddlewareHandler<{ Bindings: HttpBindings }> {
  return async ({ req, env }, next) => {
    const [host, origin] = [req.header("host") ?? "", req.header("origin")];
    const port = env.incoming.socket.localPort ?? 0;
    const own = ["127.0.0.1", "localhost"].map((name) => new URL(`http://${name}:${port}`).host);
    if (!own.includes(host)) forbid(`Open the playground at http://127.0.0.1:${port}/.`);
    const reads = req.method === "GET" || req.method === "HEAD";
    if (origin === undefined ? !reads : origin !== `http://${host}`) {
      forbid("Only the playground's own page may ask this.");
    }
    if (!reads && !(await timingSafeEqual(token, req.header(TOKEN_HEADER) ?? ""))) {
      forbid("This page is from an earlier run of the playground. Reload it.");
    }
    await next();
  };
}
