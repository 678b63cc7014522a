import { expect, test } from "vitest";
import * as mod from "./mod.ts";

test("exports exactly the public names", () => {
  expect(Object.keys(mod).sort()).toEqual([
    "createGuard",
    "definePolicy",
    "guardAgent",
    "guardReply",
    "guardTools",
    "guardWorkflow",
    "loadPolicy",
    "memoryStore",
    "pendingApprovals",
    "replyFilter",
    "resumeWith",
  ]);
});
