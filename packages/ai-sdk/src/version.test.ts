import { expect, test } from "vitest";
import manifest from "../package.json" with { type: "json" };
import { requireVersion } from "./version.ts";

const oldest = manifest.peerDependencies["ai"].slice(1);

test.each(["6.0.347", "7.0.20", "7.0.105"])("%s is refused, with the version to get", (version) => {
  const message = expect.stringContaining(`ai ${oldest} or later, and found ${version}.`);
  expect(() => requireVersion({ version })).toThrow(
    expect.objectContaining({ code: "unsupported", message }),
  );
});

test.each([oldest, "7.0.1000", "7.1.0"])("%s is taken", (version) => {
  expect(() => requireVersion({ version })).not.toThrow();
});
