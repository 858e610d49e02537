import type { ServerResponse } from "node:http";
import type { ReplyEvent } from "../../cases/format/backend-events.ts";
import type { ScriptedReply } from "../../cases/format/reply.ts";
import type { Answer } from "./answers.ts";

export type Fault = ScriptedReply["fault"];

const NOT_HTTP = "This is not HTTP.\r\n\r\n";

/** Sends an answer, whole or broken. `announce` is told what will be sent, before any of it is. */
export function writeAnswer(
  response: ServerResponse,
  answer: Answer,
  fault: Fault,
  announce: (sent: Pick<ReplyEvent, "status" | "text">) => void,
): void {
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
    const whole = Buffer.from(text);
    const half = whole.subarray(0, whole.length >> 1);
    const bytes =
      fault === "short-body" ? half : Buffer.concat([half, Buffer.of(0xff, 0xfe), whole.subarray(half.length)]);
    announce({ status, text: bytes.toString() });
    if (fault === "bad-utf8") writeHead(response, answer, bytes.length).end(bytes);
    else writeHead(response, answer, Math.max(whole.length, 1)).write(bytes, () => socket.end());
  }
}

function writeHead(response: ServerResponse, { status, contentType, headers }: Answer, length: number): ServerResponse {
  if (!headers) return response.writeHead(status, ["Content-Type", contentType, "Content-Length", String(length)]);
  response.setHeader("Content-Type", contentType).setHeader("Content-Length", length);
  return response.writeHead(status, headers);
}
