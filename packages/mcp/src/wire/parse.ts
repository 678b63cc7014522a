import { Buffer, isAscii, isUtf8 } from "node:buffer";
import { envelopeFault } from "./envelope.ts";
import { errorCodes, type Message, type Packet, type RequestId } from "./packet.ts";
import { countKeys, scan } from "./scan.ts";

/** Input that cannot be relayed. The reason never quotes it. */
export interface Fault {
  readonly code: number;
  readonly reason: string;
  /** The id, where it could still be made out, so that the sender is not left waiting. */
  readonly id?: RequestId | undefined;
  readonly oversized?: true;
}

export type Frame =
  { readonly packets: readonly Packet[]; readonly batch: boolean } | { readonly fault: Fault };

/** How much of each end of a broken message is searched for its id. */
export const edgeBytes = 512;

/** Reads one line, body or event. Whatever two parsers could read differently is a fault. */
export function parseFrame(input: Buffer, sender: "client" | "server"): Frame {
  const bytes =
    input[0] === 0xef && input[1] === 0xbb && input[2] === 0xbf ? input.subarray(3) : input;
  const fault = (code: number, reason: string): Frame => ({
    fault: {
      code,
      reason,
      id: salvageId(bytes.subarray(0, edgeBytes), bytes.subarray(-edgeBytes)),
    },
  });

  const ascii = isAscii(bytes);
  // A broken character in a result changes no label, but in an argument it could change a name.
  if (!ascii && sender === "client" && !isUtf8(bytes)) {
    return fault(errorCodes.parse, "is not valid UTF-8");
  }
  const text = bytes.toString(ascii ? "latin1" : "utf8");
  const shape = scan(text);
  if ("exceeds" in shape) {
    return fault(errorCodes.invalidRequest, `is over the limit of ${shape.exceeds}`);
  }
  let value: unknown;
  try {
    value = JSON.parse(text);
  } catch {
    return fault(errorCodes.parse, "is not valid JSON");
  }
  if (countKeys(value) !== shape.keys) return fault(errorCodes.invalidRequest, "repeats a key");

  if (!Array.isArray(value)) {
    const reason = envelopeFault(value);
    if (reason) return fault(errorCodes.invalidRequest, reason);
    return { packets: [{ message: value as Message, bytes }], batch: false };
  }
  const reason = value.length ? value.map(envelopeFault).find(Boolean) : "is an empty batch";
  if (reason) return fault(errorCodes.invalidRequest, reason);
  const bounds = [text.indexOf("["), ...shape.separators, text.lastIndexOf("]")];
  const packets = (value as Message[]).map((message, index) => ({
    message,
    bytes: Buffer.from(text.slice((bounds[index] ?? 0) + 1, bounds[index + 1])),
  }));
  return { packets, batch: true };
}

export function oversized(limit: number, id?: RequestId): Fault {
  const reason = `is over the limit of ${limit} bytes`;
  return { code: errorCodes.invalidRequest, reason, id, oversized: true };
}

const idField = String.raw`"id"\s*:\s*(-?\d{1,15}|"[ !#-\[\]-~]*")\s*`;
const plainField = String.raw`"(?:jsonrpc|method)"\s*:\s*"[^"]*"\s*`;
const leadingId = new RegExp(String.raw`^\s*\{\s*(?:${plainField},\s*)*${idField}[,}]`);
const trailingId = new RegExp(String.raw`[,{]\s*${idField}(?:,\s*${plainField})*\}\s*$`);

/** Finds the id of a message that cannot be parsed. Libraries write it first or last. */
export function salvageId(head: Buffer, tail?: Buffer): RequestId | undefined {
  const found =
    leadingId.exec(head.toString("latin1")) ?? trailingId.exec(tail?.toString("latin1") ?? "");
  const id = found?.[1];
  if (id === undefined) return undefined;
  return id.startsWith('"') ? id.slice(1, -1) : Number(id);
}

/**
 * The bytes of a packet, on one line. In valid JSON a line break can only be white space, and
 * left in, it would let one inspected message be read as several.
 */
export function encode(packet: Packet): Buffer {
  if (!packet.bytes) return Buffer.from(JSON.stringify(packet.message));
  const bytes = Buffer.isBuffer(packet.bytes) ? packet.bytes : Buffer.from(packet.bytes);
  if (!bytes.includes(0x0a) && !bytes.includes(0x0d)) return bytes;
  return Buffer.from(bytes.map((byte) => (byte === 0x0a || byte === 0x0d ? 0x20 : byte)));
}

export function encodeBatch(packets: readonly Packet[]): Buffer {
  const parts = packets.flatMap((packet, index) => [
    Buffer.from(index ? "," : "["),
    encode(packet),
  ]);
  return Buffer.concat([...parts, Buffer.from("]")]);
}
