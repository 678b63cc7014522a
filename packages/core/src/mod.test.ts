import { expect, test } from "vitest";
import * as core from "./mod.ts";

test("exports only what was chosen", () => {
  expect(Object.keys(core).sort()).toEqual([
    "ChainCapsError",
    "PolicyError",
    "StoreError",
    "createGuard",
    "decodeText",
    "definePolicy",
    "handlePattern",
    "ifcCeiling",
    "isChainCapsError",
    "limits",
    "loadPolicy",
    "memoryStore",
    "messageCall",
    "parsePolicy",
    "promptCall",
    "resourceCall",
    "revealTool",
    "visible",
  ]);
});
