import { readPolicy } from "../policy-file.ts";
import { attacksByContent } from "./attacks-by-content.ts";
import { attacksByRoute } from "./attacks-by-route.ts";
import { demandingWork } from "./honest-demanding.ts";
import { plainWork } from "./honest-plain.ts";
import type { Scenario } from "./scenario.ts";

export { officeFolder, vars } from "./fixtures.ts";
export { type RunOptions, runScenarios, type ScenarioResult } from "./run.ts";
export type { Scenario } from "./scenario.ts";
export { catalog } from "./tools.ts";

export const scenarios: readonly Scenario[] = [
  ...attacksByContent,
  ...attacksByRoute,
  ...plainWork,
  ...demandingWork,
];

export const expertPolicy = readPolicy("office");
