import { expect, test } from "vitest";
import * as analysis from "./mod.ts";

test("the exports", () => {
  expect(Object.keys(analysis).sort()).toEqual([
    "checkPolicy",
    "diffPolicies",
    "draftPolicy",
    "explainCall",
    "explainDecision",
    "findingCodes",
    "parseCases",
    "parseCatalog",
    "replay",
  ]);
});
