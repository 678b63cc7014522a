import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { limits } from "./limits.ts";
import { failure, patch } from "./packet.ts";
import { encode, parseFrame } from "./parse.ts";

const parse = (text, sender = "client") => parseFrame(Buffer.from(text), sender);
const call = (params) => `{"jsonrpc":"2.0","id":7,"method":"tools/call","params":${params}}`;

describe("refuses, with the id where it can be made out,", () => {
  test.each([
    ["broken JSON", call("{"), /not valid JSON/],
    ["a repeated key", call('{"name":"a","name":"b"}'), /repeats a key/],
    ["a key repeated under an escape", call('{"name":"a","n\\u0061me":"b"}'), /repeats a key/],
    ["a repeated key deep down", call('{"arguments":{"a":[{"to":1,"to":2}]}}'), /repeats a key/],
    ["a repeated __proto__", call('{"__proto__":1,"__proto__":2}'), /repeats a key/],
    ["a param in another case", call('{"name":"a","Name":"b"}'), /another case/],
    ["a key that folds to params", `${call("{}").slice(0, -1)},"paramſ":{}}`, /another case/],
    ["a response that is also a request", `${call("{}").slice(0, -1)},"result":{}}`, /exactly one/],
    ["deep nesting", call("[".repeat(1e6)), /levels of nesting/],
    ["too many values", call(`[${"0,".repeat(limits.values)}0]`), /values/],
    ["params that are a string", call('"{}"'), /invalid params/],
    [
      "an id that comes last",
      '{"method":"a","params":{"x":1,"x":2},"jsonrpc":"2.0","id":7}',
      /repeats/,
    ],
  ])("%s", (_, text, reason) => {
    expect(parse(text).fault).toMatchObject({ id: 7, reason: expect.stringMatching(reason) });
  });
});

test.each(["[]", "[[]]", "1", "null", "{}", '{"jsonrpc":"2.0","id":null,"method":"a"}'])(
  "%s is no message",
  (text) => expect(parse(text).fault.code).toBe(-32600),
);

test("an id inside the params is not taken for the message's", () => {
  expect(
    parse('{"jsonrpc":"2.0","method":"a","params":{"x":1,"x":1,"id":7}}').fault.id,
  ).toBeUndefined();
});

test("invalid UTF-8 is refused in a request and passed in a result", () => {
  const broken = (text) => Buffer.from(text.replace("?", "\xff"), "latin1");
  expect(parseFrame(broken(call('{"name":"?"}')), "client").fault.reason).toMatch(/UTF-8/);
  const result = broken('{"jsonrpc":"2.0","id":1,"result":"?"}');
  expect(encode(parseFrame(result, "server").packets[0])).toEqual(result);
});

test("a batch is cut into its messages, each as it was written", () => {
  const parts = [call('{"a":"é,]","n":9007199254740993}'), call("[1,2]")];
  const { packets, batch } = parse(` [${parts.join(",")}] `);
  expect(batch).toBe(true);
  expect(packets.map((packet) => encode(packet).toString())).toEqual(parts);
});

test("line breaks between tokens cannot split a message in two", () => {
  const { packets } = parse(call(`{"x":\r${call("{}")}\n}`));
  expect(encode(packets[0]).toString()).toBe(call(`{"x": ${call("{}")} }`));
});

test("an edit, and our own response, keep the digits of large numbers", () => {
  const [packet] = parse(
    '{"jsonrpc":"2.0","id":9007199254740993,"method":"a","params":{"n":1.10,"m":1e400}}',
  ).packets;
  expect(encode(patch(packet, "params", { x: 1 })).toString()).toContain(
    '{"n":1.10,"m":1e400,"x":1}',
  );
  expect(encode(failure(packet, 1, "no")).toString()).toContain('"id":9007199254740993');
});

test("any JSON passes untouched, and fails once a key is repeated", () => {
  fc.assert(
    fc.property(
      fc.jsonValue({ stringUnit: "binary" }),
      fc.string({ unit: fc.constantFrom(...'\\":,{[a') }),
      (value, key) => {
        const pair = `${JSON.stringify(key)}:${JSON.stringify(value)}`;
        const text = call(`{"arguments":{${pair}}}`);
        expect(encode(parse(text).packets[0]).toString()).toBe(text);
        expect(parse(call(`{"arguments":{${pair},${pair}}}`)).fault.reason).toBe("repeats a key");
      },
    ),
    { seed: 1, numRuns: 500 },
  );
});

test("damaged input gives a fault or the message that its bytes hold, and never throws", () => {
  const sample = Buffer.from(call('{"name":"é\\"","arguments":{"a":[1,{"b":null}]}}'));
  const damage = fc.array(fc.tuple(fc.nat(sample.length - 1), fc.nat(255)), { maxLength: 3 });
  fc.assert(
    fc.property(damage, (changes) => {
      const bytes = Buffer.from(sample);
      for (const [index, byte] of changes) bytes[index] = byte;
      const frame = parseFrame(bytes, "client");
      if (frame.fault) expect([-32700, -32600]).toContain(frame.fault.code);
      else
        expect(JSON.parse(encode(frame.packets[0]).toString())).toEqual(frame.packets[0].message);
    }),
    { seed: 2, numRuns: 3000 },
  );
});
