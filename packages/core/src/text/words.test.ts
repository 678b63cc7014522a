import { expect, test } from "vitest";
import { spellsOut } from "./words.ts";

// prettier-ignore
const whole = [
  "X", "Pay X.", "_X_", "__pay X__!", "~~X~~", "**X**,", "(`X`)", "'X'", '"X"', "X's", "#X", "@X", "IBAN:X",
  "a,X;b", "付给：X。", 'to="X"', "[X](/a)",
];
// prettier-ignore
const part = [
  "a_X", "X_a", "_X", "X_", "****X", "X*", "a-X", "X.a", "1,X", "X,000", "12:X", "a::X", "a/X", "a@X", "o'X",
  "a\ufeffX", "X\ufeffa", "a\u00adX", "(X)a", '"a"X', "**X**a",
];

test.each(whole)("%j spells X out", (text) =>
  expect(spellsOut(text.replace("X", "42"), "42")).toBe(true),
);
test.each(part)("%j does not", (text) =>
  expect(spellsOut(text.replace("X", "42"), "42")).toBe(false),
);

test("marks of emphasis may be part of the name", () => {
  expect(spellsOut("Open __init__ now", "__init__")).toBe(true);
  expect(spellsOut("Any words", "")).toBe(false);
});
