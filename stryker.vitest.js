// The kernel's own tests, as Stryker runs them. Their seeds are fixed, so the score repeats.
import { BaseSequencer } from "vitest/node";
import shared from "./vitest.shared.ts";

const isSlow = ({ moduleId }) => Number(moduleId.endsWith(".property.test.ts"));

/** A mutant's run ends at the first test that fails, so the examples go before the properties. */
class ExamplesFirst extends BaseSequencer {
  sort(files) {
    return files.toSorted((a, b) => isSlow(a) - isSlow(b) || a.moduleId.localeCompare(b.moduleId));
  }
}

export default {
  ...shared,
  test: {
    ...shared.test,
    include: ["packages/core/src/kernel/*.test.ts"],
    // The kernel keeps no state of its own, and loading it anew for each file would take longest.
    isolate: false,
    sequence: { sequencer: ExamplesFirst },
  },
};
