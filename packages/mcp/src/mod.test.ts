import { expect, test } from "vitest";

test.each([
  [
    "./mod.ts",
    [
      "ChainCapsError",
      "createGuard",
      "definePolicy",
      "guardRetriever",
      "guardTransport",
      "isChainCapsError",
      "loadPolicy",
      "manifestsOf",
      "memoryStore",
      "parsePolicy",
      "withManifest",
    ],
  ],
  ["./proxy/mod.ts", ["isLoopback", "runProxy", "wayTo"]],
  [
    "./client-config/mod.ts",
    [
      "parseSyntax",
      "readClientConfig",
      "readConfigEntries",
      "replaceFile",
      "unwrapClientConfig",
      "wrapClientConfig",
    ],
  ],
])("%s exports what it means to", async (path, names) => {
  expect(Object.keys(await import(path)).sort()).toEqual(names);
});
