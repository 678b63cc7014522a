import { StoreBackend } from "deepagents";
import { expect, onTestFinished, test } from "vitest";
import { createGuard } from "../mod.ts";
import { guardDeepAgent } from "./mod.ts";

test("a release of deepagents without a member that we use is refused by name", () => {
  const start = () => guardDeepAgent({}, { guard: createGuard({ policy: { version: 1 } }) });
  expect(start).not.toThrow();
  const { getNamespace } = StoreBackend.prototype;
  onTestFinished(() => void Object.assign(StoreBackend.prototype, { getNamespace }));
  delete StoreBackend.prototype.getNamespace;
  expect(start).toThrow(/no getNamespace/);
});
