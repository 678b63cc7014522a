import core from "@langchain/core/package.json" with { type: "json" };
import langgraph from "@langchain/langgraph/package.json" with { type: "json" };
import deepagents from "deepagents/package.json" with { type: "json" };
import langchain from "langchain/package.json" with { type: "json" };
import { expect, onTestFinished, test } from "vitest";
import manifest from "../package.json" with { type: "json" };
import { guardDeepAgent } from "./deepagents/mod.ts";
import { createGuard } from "./mod.ts";

test.each([core, langgraph, deepagents, langchain])(
  "$name is taken from the start of its peer range",
  (peer) => {
    const { name, version } = peer;
    onTestFinished(() => void Object.assign(peer, { version }));
    const oldest = manifest.peerDependencies[name].slice(1);
    const guard = createGuard({ policy: { version: 1, extends: "@chaincaps/packs/deepagents" } });
    const startOn = (version) => () => {
      Object.assign(peer, { version });
      guardDeepAgent({}, { guard });
    };
    expect(startOn(oldest)).not.toThrow();
    expect(startOn("1.100.0")).not.toThrow();
    const message = expect.stringContaining(`${name} ${oldest} or later, and found 1.0.9.`);
    expect(startOn("1.0.9")).toThrow(expect.objectContaining({ code: "unsupported", message }));
  },
);
