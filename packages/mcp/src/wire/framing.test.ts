import { PassThrough, Readable } from "node:stream";
import fc from "fast-check";
import { expect, test, vi } from "vitest";
import { readEvents } from "./events.ts";
import { LineSplitter } from "./lines.ts";
import { readFrames, writeLine } from "./streams.ts";

const message = (text) => JSON.stringify({ jsonrpc: "2.0", method: "a", params: { text } });
const texts = fc.array(fc.string({ unit: "binary" }), { maxLength: 5 });
const cuts = fc.array(fc.nat(), { maxLength: 40 });

function chunked(text, places) {
  const bytes = Buffer.from(text);
  const ends = [...places.map((place) => place % (bytes.length + 1)), bytes.length].sort(
    (a, b) => a - b,
  );
  return Readable.from(
    ends
      .map((end, index) => bytes.subarray(ends[index - 1] ?? 0, end))
      .filter((part) => part.length),
  );
}

test("lines read the same wherever the chunks are cut, inside a character too", async () => {
  await fc.assert(
    fc.asyncProperty(
      texts,
      cuts,
      fc.constantFrom("\n", "\r\n", "\n \n"),
      async (sent, places, end) => {
        const received = [];
        await readFrames(
          chunked(sent.map(message).join(end), places),
          { sender: "client", limit: 1e4 },
          (frame) => {
            received.push(frame.packets[0].message.params.text);
          },
        );
        expect(received).toEqual(sent);
      },
    ),
    { seed: 3, numRuns: 300 },
  );
});

test("events read the same wherever the chunks are cut, with any line ending", async () => {
  await fc.assert(
    fc.asyncProperty(
      texts,
      cuts,
      fc.constantFrom("\n", "\r\n", "\r"),
      async (sent, places, end) => {
        const event = (text, id) =>
          [": hello", `id: ${id}`, "data:{", `data: ${message(text).slice(1)}`, "", ""].join(end);
        const received = [];
        await readEvents(chunked(sent.map(event).join(""), places), 1e4, ({ id, frame }) => {
          received.push([Number(id), frame.packets[0].message.params.text]);
        });
        expect(received).toEqual([...sent.entries()]);
      },
    ),
    { seed: 4, numRuns: 300 },
  );
});

test("noise and overlong lines cost one fault each, and the next message is read", async () => {
  const noise = fc
    .uint8Array({ maxLength: 300, size: "max" })
    .map((bytes) => Buffer.from(bytes).toString().replaceAll("\n", ""));
  await fc.assert(
    fc.asyncProperty(noise, cuts, async (junk, places) => {
      const frames = [];
      await readFrames(
        chunked(`x${junk}\n${message("ok")}\n`, places),
        { sender: "client", limit: 100 },
        (frame) => {
          frames.push(frame.fault ? "fault" : frame.packets[0].message.params.text);
        },
      );
      expect(frames).toEqual(["fault", "ok"]);
    }),
    { seed: 5, numRuns: 300 },
  );
});

test("an overlong line is reported with its id, and also if it never ends", async () => {
  const faults = [];
  const splitter = new LineSplitter(1000, (line) => faults.push(line));
  const padding = "x".repeat(2000);
  splitter.push(Buffer.from(`{"jsonrpc":"2.0","id":1,"result":"${padding}`));
  expect(faults).toMatchObject([{ id: 1, oversized: true }]);
  splitter.push(Buffer.from(`"}\n{"result":"${padding}","jsonrpc":"2.0","id":"b"}\n${padding}`));
  await vi.waitFor(() => expect(faults.map(({ id }) => id)).toEqual([1, "b", undefined]), 30_000);
});

test("an event of many short lines meets the limit", async () => {
  const frames = [];
  await readEvents(
    chunked(`${"data:\n".repeat(100)}\n`, []),
    1000,
    ({ frame }) => void frames.push(frame),
  );
  expect(frames).toMatchObject([{ fault: { oversized: true } }]);
});

test("reading stops while the reader is behind, and then loses nothing", async () => {
  const line = Buffer.from(`${message("x".repeat(100_000))}\n`);
  let produced = 0;
  const source = new Readable({ read: () => void source.push(produced++ < 400 ? line : null) });
  const sink = new PassThrough();
  const done = readFrames(source, { sender: "server", limit: 1e6 }, ({ packets }) =>
    writeLine(sink, packets[0].bytes),
  );
  await vi.waitFor(() => expect(source.isPaused()).toBe(true), 30_000);
  expect(produced).toBeLessThan(120);

  let received = 0;
  sink.on("data", (chunk) => (received += chunk.length));
  await done;
  await vi.waitFor(() => expect(received).toBe(400 * line.length), 30_000);
});
