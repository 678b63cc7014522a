import { expect, test } from "vitest";
import * as mod from "./mod.ts";

test("exports exactly the public names", () => {
  expect(Object.keys(mod).sort()).toEqual([
    "ChainCapsError",
    "createGuard",
    "definePolicy",
    "guardAgent",
    "guardCalls",
    "guardReply",
    "guardRetriever",
    "isChainCapsError",
    "isSealedOutput",
    "loadPolicy",
    "manifestsOf",
    "memoryStore",
    "parsePolicy",
    "replyFilter",
    "sealableTools",
    "withManifest",
  ]);
});
