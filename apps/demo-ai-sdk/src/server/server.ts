import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { fileURLToPath } from "node:url";
import { createGuard } from "@chaincaps/ai-sdk";
import { getRequestListener } from "@hono/node-server";
import type { LanguageModel } from "ai";
import { Hono } from "hono";
import { csrf } from "hono/csrf";
import { getMimeType } from "hono/utils/mime";
import { build } from "vite";
import type { Mail } from "../mail.ts";
import { chatRoute } from "./route.ts";
import { officeTools } from "./tools.ts";

const pathOf = (name: string) => fileURLToPath(new URL(name, import.meta.url));

/** Bundles the page in memory, so that nothing has to be built first. Keys are file names. */
async function buildPage(): Promise<Map<string, string | Uint8Array>> {
  const result = await build({
    configFile: false,
    root: pathOf("../page"),
    logLevel: "error",
    build: { write: false, reportCompressedSize: false },
  });
  const files = [result].flat().flatMap((bundle) => ("output" in bundle ? bundle.output : []));
  return new Map(files.map((file) => [file.fileName, "code" in file ? file.code : file.source]));
}

/** Serves the page and its route on loopback. Port 0 takes any free one. */
export async function startServer(model: LanguageModel, port: number) {
  const outbox: Mail[] = [];
  const guard = createGuard({ policy: pathOf("chaincaps.yaml") });
  const chat = chatRoute(guard, model, officeTools(outbox));
  const page = await buildPage();

  const app = new Hono()
    .use(csrf())
    // A real application takes the user from its sign-in.
    .post("/api/chat", (context) => chat(context.req.raw, "demo-user"))
    .get("/api/outbox", (context) => context.json(outbox))
    .get("*", (context) => {
      const name = context.req.path.slice(1) || "index.html";
      const file = page.get(name);
      if (file === undefined) return context.notFound();
      const type = getMimeType(name) ?? "application/octet-stream";
      return context.body(new Uint8Array(Buffer.from(file)), 200, { "content-type": type });
    });

  const listener = getRequestListener(app.fetch, { overrideGlobalObjects: false });
  const server = createServer((request, response) => void listener(request, response));
  await once(server.listen(port, "127.0.0.1"), "listening");
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/`,
    outbox,
    close: () => server.close().closeAllConnections(),
  };
}
