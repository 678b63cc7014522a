import { mergeConfig } from "vitest/config";
import shared from "../../vitest.shared.ts";

export default mergeConfig(shared, {
  test: { globalSetup: "src/prepare.ts", testTimeout: 240_000, hookTimeout: 240_000 },
});
