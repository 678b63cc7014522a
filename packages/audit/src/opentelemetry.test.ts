import { memoryStore, StoreError } from "@chaincaps/core";
import { metrics, SpanStatusCode, trace } from "@opentelemetry/api";
import { expect, onTestFinished, test, vi } from "vitest";
import { loggedGuard } from "./guard.test-helpers.ts";
import { openTelemetry } from "./opentelemetry.ts";
import { telemetrySdk } from "./telemetry.test-helpers.ts";

test("each decision is a span and a count", async () => {
  const sdk = telemetrySdk();
  const { guard, run } = loggedGuard({ onDecision: [openTelemetry(sdk)] });
  const tool = vi.fn();
  await run("c", "read", { name: "hr/pay" });
  await run("c", "send", { to: "a@out.example" }, tool);
  await guard.conversation("c").run({ tool: "send", id: "7", args: { to: "b@out.example" } }, tool);
  expect(tool).not.toHaveBeenCalled();

  const spans = sdk.spans();
  expect(spans.map(({ name }) => name)).toEqual([
    "chaincaps call read",
    "chaincaps call send",
    "chaincaps call send",
  ]);
  expect(spans[2].status.code).toBe(SpanStatusCode.UNSET);
  expect(spans[2].attributes).toMatchObject({
    "gen_ai.conversation.id": "c",
    "gen_ai.tool.name": "send",
    "gen_ai.tool.call.id": "7",
    "chaincaps.verdict": "deny",
    "chaincaps.executed": false,
    "chaincaps.destinations": ["email:b@out.example"],
    "chaincaps.blocking.rules": ["doc:hr/*"],
  });
  const [counter] = await sdk.metrics();
  expect(counter.descriptor.name).toBe("chaincaps.decisions");
  const counts = counter.dataPoints.map((point) => [
    point.attributes["chaincaps.verdict"],
    point.value,
  ]);
  expect(Object.fromEntries(counts)).toEqual({ allow: 1, deny: 2 });
});

test("a store's failure is an error", async () => {
  const sdk = telemetrySdk();
  const store = memoryStore();
  store.read = () => Promise.reject(new StoreError("store-unavailable", "down"));
  await loggedGuard({ store, onDecision: [openTelemetry(sdk)] }).run("c", "read", { name: "hr/a" });
  expect(sdk.spans()[0].status.code).toBe(SpanStatusCode.ERROR);
  expect(sdk.spans()[0].attributes["error.type"]).toBe("store-unavailable");
});

test("made-up tool names add no series, and an SDK may be registered late", async () => {
  const { run } = loggedGuard({ onDecision: [openTelemetry()] });
  await run("c", "before_the_sdk", {});
  const sdk = telemetrySdk();
  trace.setGlobalTracerProvider(sdk.tracerProvider);
  metrics.setGlobalMeterProvider(sdk.meterProvider);
  onTestFinished(() => (trace.disable(), metrics.disable()));
  for (const tool of ["one", "two", "three"]) await run("c", tool, {});
  expect(sdk.spans()).toHaveLength(3);
  expect((await sdk.metrics())[0].dataPoints.map(({ value }) => value)).toEqual([3]);
});
