import { isUtf8 } from "node:buffer";
import type { IncomingMessage } from "node:http";
import type { RequestBody } from "../codec.ts";
import { MAX_BODY_BYTES } from "../codec.ts";

type Deliver = (body: RequestBody) => void;

const NO_BODY: RequestBody = { text: "" };
const utf8 = new TextDecoder();

/**
 * Reads the requests of one turn of the event loop together, in order. By then nearly every body has arrived and is
 * taken in one piece, which costs far less than streaming it.
 */
export class Inbox {
  readonly #waiting: [IncomingMessage, Deliver][] = [];

  /** Calls `deliver` once, also if the client leaves half-way. */
  add(request: IncomingMessage, deliver: Deliver): void {
    if (this.#waiting.push([request, deliver]) === 1) setImmediate(() => this.flush());
  }

  flush(): void {
    for (const [request, deliver] of this.#waiting.splice(0)) {
      // From Node 26 on, a read with no size gives only the first piece.
      const size = request.readableLength;
      if (request.complete) deliver(size === 0 ? NO_BODY : decodeBytes(request.read(size)));
      else stream(request, deliver);
    }
  }
}

export function decodeBytes(bytes: Buffer): RequestBody {
  return isUtf8(bytes) ? { text: utf8.decode(bytes) } : "not-utf8";
}

/** A body over the limit is drained, not kept. */
function stream(request: IncomingMessage, deliver: Deliver): void {
  const chunks: Buffer[] = [];
  let size = 0;
  request.on("data", (chunk: Buffer) => {
    size += chunk.length;
    if (size <= MAX_BODY_BYTES) chunks.push(chunk);
    else chunks.length = 0;
  });
  request.on("end", () => deliver(size > MAX_BODY_BYTES ? "too-large" : decodeBytes(Buffer.concat(chunks))));
  request.on("close", () => {
    if (!request.readableEnded) deliver("cut-short");
  });
}
