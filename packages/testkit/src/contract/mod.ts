import { describe } from "vitest";
import type { Driver } from "../driver.ts";
import { approvals } from "./approvals.ts";
import { boundScopes } from "./bound-scopes.ts";
import { conversations } from "./conversations.ts";
import { endpoint } from "./endpoint.ts";
import { falseApprovals } from "./false-approvals.ts";
import { faults } from "./faults.ts";
import { hints } from "./hints.ts";
import { language } from "./language.ts";
import { laundering } from "./laundering.ts";
import { oldChats } from "./old-chats.ts";
import { outcomes } from "./outcomes.ts";
import { parallelCalls } from "./parallel-calls.ts";
import { product } from "./product.ts";
import { providerData } from "./provider-data.ts";
import { remoteTools } from "./remote-tools.ts";
import { replies } from "./replies.ts";
import { sealedValues } from "./sealed-values.ts";
import { shadowMode } from "./shadow-mode.ts";
import { subAgents } from "./sub-agents.ts";
import { toolNames } from "./tool-names.ts";
import { workers } from "./workers.ts";
import { scenarios } from "./world.ts";

const topics = {
  laundering,
  "conversations and history": conversations,
  "stopped, old and forked chats": oldChats,
  "warnings and wording": product,
  "parallel calls": parallelCalls,
  "errors, streams and aborts": outcomes,
  "provider and client tools": remoteTools,
  "what a provider looks up": providerData,
  "names and ids of calls": toolNames,
  "sub-agents": subAgents,
  "runs that a tool starts": workers,
  faults,
  "shadow mode": shadowMode,
  approvals,
  "approvals that run nothing": falseApprovals,
  "bound scopes": boundScopes,
  "doubt, conditions, caps and links": language,
  "sealed values": sealedValues,
  replies,
  hints,
  "a model endpoint": endpoint,
};

/**
 * Declares the tests that every integration must pass, with and without streaming. `module` exports
 * the driver, for the cases that run in another process.
 *
 * @example
 * integrationContract(aiSdkDriver, { module: new URL("./driver.ts", import.meta.url) });
 */
export function integrationContract(driver: Driver, { module }: { module: URL }): void {
  for (const stream of [false, true]) {
    describe(`${driver.name}, ${stream ? "stream" : "generate"}`, () => {
      for (const [name, topic] of Object.entries(topics)) {
        describe(name, () => topic(scenarios({ driver, module, stream })));
      }
    });
  }
}
