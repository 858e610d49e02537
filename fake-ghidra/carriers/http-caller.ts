import type { ServerResponse } from "node:http";
import type { Answer, RequestHead } from "../codec.ts";
import type { Announce, Caller, Fault } from "../plugin.ts";

const NOT_HTTP = "This is not HTTP.\r\n\r\n";

export class SocketCaller implements Caller {
  readonly connection: number;
  readonly #response: ServerResponse;

  constructor(connection: number, response: ServerResponse) {
    this.connection = connection;
    this.#response = response;
  }

  get head(): RequestHead {
    return this.#response.req as RequestHead;
  }

  get hasLeft(): boolean {
    return this.#response.req.socket.destroyed;
  }

  onLeave(listener: () => void): () => void {
    const socket = this.#response.req.socket.once("close", listener);
    return () => socket.off("close", listener);
  }

  /** Sends an answer, whole or broken. */
  send(answer: Answer, fault: Fault, announce: Announce): void {
    const response = this.#response;
    const { socket } = response.req;
    const { status, text } = answer;
    if (fault === undefined) {
      announce({ status, text });
      writeHead(response, answer, Buffer.byteLength(text)).end(text);
    } else if (fault === "drop-before-read" || fault === "drop-after-read") {
      announce({ text: "" });
      // Closing a TCP socket over unread bytes resets it. Node has read ahead, so the reset must be asked for.
      if (fault === "drop-before-read" && socket.remoteFamily) socket.resetAndDestroy();
      else socket.destroy();
    } else if (fault === "bad-http") {
      announce({ text: NOT_HTTP });
      socket.end(NOT_HTTP);
    } else {
      const { bytes, declaredLength } = damagedBody(text, fault);
      announce({ status, text: bytes.toString() });
      writeHead(response, answer, declaredLength);
      if (fault === "bad-utf8") response.end(bytes);
      else response.write(bytes, () => socket.end());
    }
  }
}

function writeHead(response: ServerResponse, { status, contentType, headers }: Answer, length: number): ServerResponse {
  if (!headers) return response.writeHead(status, ["Content-Type", contentType, "Content-Length", String(length)]);
  response.setHeader("Content-Type", contentType).setHeader("Content-Length", length);
  return response.writeHead(status, headers);
}

/** What is sent in the place of a text, and the Content-Length that goes with it. */
export function damagedBody(text: string, fault: "short-body" | "bad-utf8"): { bytes: Buffer; declaredLength: number } {
  const whole = Buffer.from(text);
  const half = whole.subarray(0, whole.length >> 1);
  if (fault === "short-body") return { bytes: half, declaredLength: Math.max(whole.length, 1) };
  const bytes = Buffer.concat([half, Buffer.of(0xff, 0xfe), whole.subarray(half.length)]);
  return { bytes, declaredLength: bytes.length };
}
