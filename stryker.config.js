// `npm run mutate` puts faults into the kernel, one at a time, and counts those that its tests find.
const kernel = "packages/core/src/kernel";

export default {
  mutate: [`${kernel}/*.ts`, "!**/*.test.ts", "!**/*.test-helpers.ts"],
  testRunner: "vitest",
  vitest: { configFile: "stryker.vitest.js", related: false },
  // Only these are copied into the sandbox.
  ignorePatterns: [
    "**",
    "!/packages/core/src/**",
    "!/packages/core/*.json",
    "!/*.json",
    "!/stryker.*",
    "!/vitest.shared.ts",
  ],
  // A timeout counts as a find, so a busy machine must not cause one.
  timeoutMS: 60_000,
  thresholds: { high: 95, low: 95, break: 95 },
  reporters: ["clear-text", "progress", "html", "json"],
  clearTextReporter: { reportTests: false, logTests: false },
  tempDirName: ".stryker/sandbox",
  incrementalFile: ".stryker/incremental.json",
  htmlReporter: { fileName: ".stryker/report.html" },
  jsonReporter: { fileName: ".stryker/report.json" },
};
