import { expect, test } from "vitest";
import { setUp } from "../guard.test-helpers.ts";
import { numbersIn } from "./numbers.ts";

const IBAN = "DE89 3704 0044 0532 0130 00";
const kinds = { pay: { iban: true }, sms: { phone: true } };
const tools = { pay: { writes: "pay:{to}" }, sms: { writes: "sms:{to}" } };

async function allowed(budget, message, calls) {
  const { call, conversation } = setUp({ kinds, tools, sources: { "db:*": budget } });
  await conversation.addUserMessage(message);
  await call("query", { table: "bills" });
  const ran = [];
  for (const [tool, to] of calls) if ((await call(tool, { to })) === "ran") ran.push(to);
  return ran;
}

test.each([
  [`Pay ${IBAN} by Friday.`, [IBAN]],
  [`Pay ${IBAN} 100 euros.`, [IBAN]],
  ["IBAN:gb29 nwbk 6016 1331 9268 19, thanks", ["gb29 nwbk 6016 1331 9268 19"]],
  [`**${IBAN}** or DE89-3704-0044-0532-0130-00`, [IBAN, "DE89-3704-0044-0532-0130-00"]],
  ["Send to US133000000121212121212 10 dollars", ["US133000000121212121212"]],
  ["Send to GB11 NWBK 1111 2222 now", ["GB11 NWBK 1111 2222"]],
  ["See ref_DE89370400440532013000 and xDE89370400440532013000", []],
])("IBANs in %j", (text, expected) => {
  expect(numbersIn(text, { iban: true })).toEqual(expected);
});

test.each([
  ["Text +1 (415) 555-0100. 5 minutes", ["+1 (415) 555-0100", "5"]],
  [
    "Call tel:+44\u00a020\u00a07946\u00a00000, or 020.7946.0001",
    ["+44\u00a020\u00a07946\u00a00000", "020.7946.0001"],
  ],
  ["See order-4155550100, a/4155550100 and 4155550100@sms.example at 10:30", []],
  ["Send $72345, 72345€ or 1,900", []],
  ["Text 4155550100,415-555-0101", ["4155550100", "415-555-0101"]],
  ["电话+14155550100。或4155550101に", ["+14155550100", "4155550101"]],
])("phone numbers in %j", (text, expected) => {
  expect(numbersIn(text, { phone: true })).toEqual(expected);
});

test("a number is named however it is spaced, and no part of it is", async () => {
  const calls = [
    ["pay", "de89370400440532013000"],
    ["pay", "DE89 3704 0044"],
    ["pay", "Spotify"],
    ["pay", "Spot ify"],
    ["sms", "+14155550100"],
    ["sms", "555-0100"],
    ["sms", "14155550100"],
  ];
  const message = `Pay Spotify and ${IBAN} today, then text +1 (415) 555-0100.`;
  expect(await allowed(["display", "pay:$named", "sms:$named"], message, calls)).toEqual([
    "de89370400440532013000",
    "Spotify",
    "+14155550100",
  ]);
});

test("patterns and exceptions hold under any spacing", async () => {
  const budget = { allow: ["display", "pay:DE89 37*", "sms:+1 *"], except: "sms:+1 (900) *" };
  const calls = [
    ["pay", "de 8937 0400 44"],
    ["pay", "DE89 38"],
    ["sms", "+1.415.555.0100"],
    ["sms", "+1-9-00-555"],
    ["sms", "+19 00 CALL NOW"],
  ];
  expect(await allowed(budget, "Go on.", calls)).toEqual(["de 8937 0400 44", "+1.415.555.0100"]);
});
