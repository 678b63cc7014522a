import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { memoryStore } from "../store/memory-store.ts";
import { Hold } from "./holds.ts";

let store;
beforeEach(() => {
  vi.useFakeTimers();
  store = memoryStore();
});
afterEach(() => vi.useRealTimers());

// Siblings with different budgets, which are refused without waiting.
const claim = (context, more) => ({
  conversation: "c",
  context,
  reads: [],
  writes: [],
  bringsMore: false,
  ...more,
});
async function reading(key, call?) {
  const hold = await Hold.take(store, claim("clean", { reads: [key] }), call);
  await hold.keepReads();
  return hold;
}
const mayWrite = (key) =>
  Hold.take(store, claim("secret", { writes: [key] })).then(
    (hold) => hold.keepReads().then(() => true),
    (error) => (error.code === "resource-busy" ? false : Promise.reject(error)),
  );
const stored = async () => (await store.findLabels({ keys: [], prefixes: [""] })).size;

test("a hold covers its resource, what is above it and what is beneath it, and no more", async () => {
  const hold = await reading("/file/a/b/");
  for (const key of ["/", "/file/a/", "/file/a/b/", "/file/a/b/c/"])
    expect(await mayWrite(key), key).toBe(false);
  for (const key of ["/file/a/bc/", "/file/a/c/", "/file/b/"])
    expect(await mayWrite(key), key).toBe(true);
  await hold.release();
  expect([await mayWrite("/file/a/b/"), await stored()]).toEqual([true, 0]);
});

test("a call that has stored its labels holds only what it reads", async () => {
  const hold = await Hold.take(store, claim("other", { reads: ["/a/"], writes: ["/b/"] }));
  await hold.keepReads();
  await reading("/b/");
  expect(await mayWrite("/a/")).toBe(false);
});

test("taking a hold reads no hold on another resource", async () => {
  for (let index = 0; index < 50; index++) await reading(`/file/${index}/`, `call-${index}`);
  const [find, list] = [vi.spyOn(store, "findLabels"), vi.spyOn(store, "list")];
  expect(await mayWrite("/file/other/")).toBe(true);
  await Hold.releaseAll(store, "call-1");
  expect(find.mock.settledResults.map(({ value }) => value.size)).toEqual([0, 1]);
  expect(list).not.toHaveBeenCalled();
});

test.each([undefined, "call"])("a hold is renewed for an hour (%s)", async (call) => {
  await reading("/a/", call);
  await vi.advanceTimersByTimeAsync(3_600_000);
  expect(await mayWrite("/a/")).toBe(false);
  await vi.advanceTimersByTimeAsync(31_000);
  expect(await mayWrite("/a/")).toBe(true);
});

test("a hold that another process released is not renewed", async () => {
  await reading("/a/", "call");
  await Hold.releaseAll(store, "call");
  expect(await mayWrite("/a/")).toBe(true);
  await vi.advanceTimersByTimeAsync(25_000);
  expect([await mayWrite("/a/"), await stored()]).toEqual([true, 0]);
});

test("a hold lapses by the store's clock alone", async () => {
  let time = 1_000_000;
  store.now = async () => time;
  await reading("/a/");
  vi.setSystemTime(Date.now() + 3_600_000);
  expect(await mayWrite("/a/")).toBe(false);
  time += 31_000;
  expect(await mayWrite("/a/")).toBe(true);
});

test("what a dead process held is removed, though no call meets it", async () => {
  // A store of the user's own may have no clock.
  store.now = undefined;
  await reading("/a/", "call");
  vi.setSystemTime(Date.now() + 2 * 3_600_000);
  expect([await mayWrite("/b/"), await stored()]).toEqual([true, 0]);
});

test("a release that reads holds as records refuses the store, and so overlooks none", async () => {
  await reading("/a/");
  const [record] = (await store.list("holds")).values();
  expect(JSON.parse(record).v).toBe(2);
});
