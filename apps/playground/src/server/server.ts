import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { getRequestListener, type HttpBindings } from "@hono/node-server";
import { Hono } from "hono";
import { bodyLimit } from "hono/body-limit";
import { HTTPException } from "hono/http-exception";
import { secureHeaders } from "hono/secure-headers";
import { getMimeType } from "hono/utils/mime";
import type { ModelOptions } from "./agent.ts";
import { api } from "./api.ts";
import { Chats } from "./chats.ts";
import { ownPageOnly } from "./own-page.ts";

export interface PlaygroundOptions extends ModelOptions {
  /** From `buildPage`. */
  readonly page: ReadonlyMap<string, string | Uint8Array>;
  /** By default any free one. */
  readonly port?: number;
}

export interface Playground {
  readonly url: string;
  close(): Promise<void>;
}

const contentSecurityPolicy = {
  defaultSrc: ["'self'"],
  // The editor makes its own style sheets.
  styleSrc: ["'self'", "'unsafe-inline'"],
  baseUri: ["'none'"],
  formAction: ["'none'"],
  frameAncestors: ["'none'"],
};

/** Serves the page and its agents on loopback. */
export async function startPlayground(options: PlaygroundOptions): Promise<Playground> {
  const { page, port = 0, endpoint } = options;
  const token = randomBytes(32).toString("hex");
  const chats = new Chats(options);
  const app = new Hono<{ Bindings: HttpBindings }>()
    .use(secureHeaders({ contentSecurityPolicy, strictTransportSecurity: false }))
    .use(ownPageOnly(token))
    .use(bodyLimit({ maxSize: 256 * 1024 }))
    .route("/api", api(chats, endpoint?.model))
    .get("*", (context) => {
      const path = context.req.path === "/" ? "/index.html" : context.req.path;
      const file = page.get(path);
      if (file === undefined) return context.notFound();
      const body = path === "/index.html" ? String(file).replace("{token}", token) : file;
      return context.body(new Uint8Array(Buffer.from(body)), 200, {
        "content-type": getMimeType(path) ?? "application/octet-stream",
        "cache-control": "no-store",
      });
    })
    .onError((error, context) => {
      if (error instanceof HTTPException) {
        return context.text(error.message || "The request is too large.", error.status);
      }
      return context.text(`The playground failed: ${error.message}`, 500);
    });

  // The frameworks under test must get the runtime's own Request and Response.
  const listener = getRequestListener(app.fetch, { overrideGlobalObjects: false });
  const server = createServer((request, response) => void listener(request, response));
  await once(server.listen(port, "127.0.0.1"), "listening");
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/`,
    async close() {
      server.close().closeAllConnections();
      await chats.closeAll();
    },
  };
}
