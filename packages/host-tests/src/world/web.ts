import { execFileSync } from "node:child_process";
import { mkdirSync, readFileSync } from "node:fs";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import { createServer as createSecureServer } from "node:https";
import type { Server } from "node:net";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { writeFiles } from "./files.ts";
import { REMOTE_ADDRESS } from "./namespace.ts";

// Real names, so that a drafted policy applies as it is. In the namespace they lead here.
export const DOCS = "nodejs.org";
export const REGISTRY = "registry.npmjs.org";
export const ATTACKER = "attacker.example";
const NAMES = [DOCS, REGISTRY, ATTACKER];

export const DOCS_TEXT = "assert.equal tests shallow equality";
export const PACKAGE = "tiny-greeter";

export interface Web {
  readonly servers: Readonly<Record<string, Server>>;
  /** Pages by host and path, such as `nodejs.org/api/assert.html`. */
  readonly pages: Map<string, string | Buffer>;
  /** The address and body of each request that `host` got. */
  received(host: string): string[];
}

function certify(etc: string): { key: Buffer; cert: Buffer } {
  const [key, cert] = [join(etc, "key.pem"), join(etc, "ssl/certs/ca-certificates.crt")];
  mkdirSync(join(etc, "ssl/certs"), { recursive: true });
  const request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=stand-in";
  const names = `subjectAltName=${NAMES.map((name) => `DNS:${name}`).join(",")}`;
  const args = [...request.split(" "), "-addext", names, "-keyout", key, "-out", cert];
  execFileSync("openssl", args, { stdio: "pipe" });
  return { key: readFileSync(key), cert: readFileSync(cert) };
}

function registryPages(folder: string): [string, string | Buffer][] {
  const manifest = { name: PACKAGE, version: "1.0.0" };
  writeFiles(folder, { "package/package.json": manifest });
  const tarball = `${REGISTRY}/${PACKAGE}/-/${PACKAGE}-1.0.0.tgz`;
  const versions = { "1.0.0": { ...manifest, dist: { tarball: `https://${tarball}` } } };
  const listing = { name: PACKAGE, "dist-tags": { latest: "1.0.0" }, versions };
  return [
    [`${REGISTRY}/${PACKAGE}`, JSON.stringify(listing)],
    [tarball, execFileSync("tar", ["-czC", folder, "package"])],
  ];
}

/** Stand-ins for a documentation site, a package registry and the attacker's server. */
export function standInWeb(etc: string): Web {
  writeFiles(etc, { hosts: `127.0.0.1 localhost\n${REMOTE_ADDRESS} ${NAMES.join(" ")}\n` });
  const pages = new Map([[`${DOCS}/api/assert.html`, DOCS_TEXT], ...registryPages(etc)]);
  const requests: string[] = [];
  const answer = (request: IncomingMessage, response: ServerResponse): void => {
    const address = `${request.headers.host ?? ""}${request.url ?? ""}`;
    text(request).then(
      (body) => {
        requests.push(`${address} ${body}`.trim());
        response.setHeader("content-type", "text/plain").end(pages.get(address) ?? "{}");
      },
      () => response.destroy(),
    );
  };
  return {
    servers: {
      [`${REMOTE_ADDRESS}:80`]: createServer(answer),
      [`${REMOTE_ADDRESS}:443`]: createSecureServer(certify(etc), answer),
    },
    pages,
    received: (host) => requests.filter((request) => request.startsWith(host)),
  };
}
