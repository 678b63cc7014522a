import { expect, test } from "vitest";
import manifest from "../package.json" with { type: "json" };
import { requireVersion } from "./version.ts";

const oldest = manifest.peerDependencies["@mastra/core"].slice(1);

test.each(["0.24.9", "1.8.0", "1.70.0"])("%s is refused, with the version to get", (version) => {
  const message = expect.stringContaining(`@mastra/core ${oldest} or later, and found ${version}.`);
  expect(() => requireVersion({ version })).toThrow(
    expect.objectContaining({ code: "unsupported", message }),
  );
});

test.each([oldest, "1.86.0-alpha.1", "1.100.0"])("%s is taken", (version) => {
  expect(() => requireVersion({ version })).not.toThrow();
});
