import { expect, test } from "vitest";
import * as core from "./mod.ts";

test("exports only what was chosen", () => {
  expect(Object.keys(core).sort()).toEqual([
    "ChainCapsError",
    "PolicyError",
    "StoreError",
    "createGuard",
    "definePolicy",
    "guardRetriever",
    "handlePattern",
    "isChainCapsError",
    "limits",
    "loadPolicy",
    "manifestsOf",
    "memoryStore",
    "parsePolicy",
    "revealTool",
    "visible",
    "withManifest",
  ]);
});
