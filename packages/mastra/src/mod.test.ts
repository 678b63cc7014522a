import { expect, test } from "vitest";
import * as mod from "./mod.ts";

test("exports exactly the public names", () => {
  expect(Object.keys(mod).sort()).toEqual([
    "ChainCapsError",
    "createGuard",
    "definePolicy",
    "guardAgent",
    "guardReply",
    "guardRetriever",
    "guardTools",
    "guardWorkflow",
    "isChainCapsError",
    "loadPolicy",
    "manifestsOf",
    "memoryStore",
    "parsePolicy",
    "pendingApprovals",
    "replyFilter",
    "resumeWith",
    "withManifest",
  ]);
});
