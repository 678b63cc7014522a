import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { requestQueue } from "./request-queue.ts";

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

const burst = (inTurn, start) =>
  Promise.allSettled(Array.from({ length: 1000 }, () => inTurn(start))).then(
    (all) => new Set(all.map(({ value, reason }) => value ?? reason.code)),
  );

test("a burst that takes longer than the limit is no silence", async () => {
  let last = Promise.resolve("");
  const oneByOne = () =>
    (last = last.then(() => new Promise((resolve) => setTimeout(resolve, 5, "answered"))));
  const answers = burst(requestQueue(1000), oneByOne);
  await vi.advanceTimersByTimeAsync(5000);
  expect(await answers).toEqual(new Set(["answered"]));
});

test("one silence fails all that wait, and later requests are sent", async () => {
  const inTurn = requestQueue(1000);
  const answers = burst(inTurn, () => new Promise(() => undefined));
  await vi.advanceTimersByTimeAsync(1000);
  expect(await answers).toEqual(new Set(["store-timeout"]));
  expect(await inTurn(() => Promise.resolve("answered"))).toBe("answered");
});
