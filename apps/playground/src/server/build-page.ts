import { fileURLToPath } from "node:url";
import { build, defaultClientConditions } from "vite";

/** Bundles the page in memory, so that nothing has to be built first. Keys are URL paths. */
export async function buildPage(): Promise<Map<string, string | Uint8Array>> {
  const result = await build({
    configFile: false,
    envDir: false,
    publicDir: false,
    root: fileURLToPath(new URL("../page", import.meta.url)),
    logLevel: "error",
    resolve: { conditions: ["@chaincaps/source", ...defaultClientConditions] },
    build: { write: false, assetsInlineLimit: 0, reportCompressedSize: false, target: "esnext" },
  });
  const files = [result].flat().flatMap((bundle) => ("output" in bundle ? bundle.output : []));
  return new Map(
    files.map((file) => [`/${file.fileName}`, file.type === "chunk" ? file.code : file.source]),
  );
}
