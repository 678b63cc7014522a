import { expect, test } from "vitest";
import { limits } from "../wire/limits.ts";
import { OpenRequests } from "./open-requests.ts";

test("open requests are limited by number and by size, and an answer makes room", () => {
  const open = new OpenRequests().set("large", { size: limits.openBytes });
  expect([open.isFull, open.delete("large"), open.isFull]).toEqual([true, true, false]);
  for (let id = 0; id < limits.openRequests; id++) open.set(id, { size: 1 });
  expect([open.isFull, open.delete(0), open.isFull]).toEqual([true, true, false]);
});
