import { expect, test } from "vitest";
import { SortedKeys } from "./sorted-keys.ts";

test("a prefix finds what a scan would, as runs split and empty", () => {
  const [keys, plain] = [new SortedKeys(), new Set()];
  const texts = Array.from({ length: 4000 }, (_, index) => String((index * 7919) % 3000));
  const agree = () => {
    for (const prefix of ["", "1", "12", "2999", "3", "a", "!"]) {
      const expected = [...plain].filter((key) => key.startsWith(prefix)).sort();
      expect(keys.startingWith(prefix)).toEqual(expected);
    }
  };
  for (const [method, pattern] of [
    ["add", /./],
    ["delete", /^1|7$/],
    ["delete", /./],
    ["add", /^12/],
  ]) {
    for (const text of texts.filter((one) => pattern.test(one))) {
      keys[method](text);
      plain[method](text);
    }
    agree();
  }
});
