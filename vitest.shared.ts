import { defineConfig } from "vitest/config";

// Workspaces resolve to their source, so tests need no build.
export default defineConfig({
  ssr: { resolve: { conditions: ["@chaincaps/source", "node"] } },
  test: {
    include: ["src/**/*.test.{ts,tsx}"],
    testTimeout: 60_000,
    hookTimeout: 60_000,
    maxWorkers: 2,
    env: { MASTRA_TELEMETRY_DISABLED: "1", MASTRA_OFFLINE: "1", DO_NOT_TRACK: "1" },
  },
});
