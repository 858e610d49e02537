// How whole messages are cut out of a stream of bytes, and put into one.

import type { Carrier } from "../../cases/format/contract.ts";
import { parseJson } from "../../cases/format/io/json.ts";
import { MAX_BODY_BYTES } from "../codec.ts";

export type Framing = Exclude<Carrier, "http" | "websocket">;

const PREFIX_BYTES = 4;
const [NEWLINE, OPENING_BRACE, CLOSING_BRACE] = Buffer.from("\n{}");

/** By the first bytes of a connection. Undefined until enough of them have come. */
export function carrierOf(start: Buffer): Framing | "http" | undefined {
  if (start.length <= PREFIX_BYTES) return undefined;
  if (start[PREFIX_BYTES] === OPENING_BRACE && start.readUInt32BE() <= MAX_BODY_BYTES) return "length-be";
  if (start[PREFIX_BYTES] === OPENING_BRACE && start.readUInt32LE() <= MAX_BODY_BYTES) return "length-le";
  return start[0] === OPENING_BRACE ? "lines" : "http";
}

export function framed(message: Buffer, framing: Framing): Buffer {
  if (framing === "lines") return Buffer.concat([message, Buffer.from("\n")]);
  const prefix = Buffer.alloc(PREFIX_BYTES);
  prefix[framing === "length-be" ? "writeUInt32BE" : "writeUInt32LE"](message.length);
  return Buffer.concat([prefix, message]);
}

/** Returns a function that takes each chunk. After a message that is too large it takes no more. */
export function unframer(framing: Framing, deliver: (message: Buffer | "too-large") => void): (chunk: Buffer) => void {
  let pending: Buffer = Buffer.alloc(0);
  let isOver = false;
  /** Where the first message starts and ends, and where the next one starts. */
  const bounds = (): [number, number, number] | undefined => {
    if (framing !== "lines") {
      if (pending.length < PREFIX_BYTES) return undefined;
      const end = PREFIX_BYTES + (framing === "length-be" ? pending.readUInt32BE() : pending.readUInt32LE());
      return [PREFIX_BYTES, end, end];
    }
    const end = pending.indexOf(NEWLINE ?? 0);
    if (end >= 0) return [0, end, end + 1];
    // Some clients send bare JSON, and wait.
    const isWhole = pending.at(-1) === CLOSING_BRACE && parseJson(pending.toString()) !== undefined;
    return isWhole || pending.length > MAX_BODY_BYTES ? [0, pending.length, pending.length] : undefined;
  };
  return (chunk) => {
    if (isOver) return;
    pending = Buffer.concat([pending, chunk]);
    for (let found = bounds(); found; found = bounds()) {
      const [start, end, next] = found;
      isOver = end - start > MAX_BODY_BYTES;
      if (isOver) deliver("too-large");
      if (isOver || pending.length < next) return;
      const message = pending.subarray(start, end);
      pending = pending.subarray(next);
      if (message.toString("latin1", 0, 2).trim() !== "" || message.length > 2) deliver(message);
    }
  };
}
