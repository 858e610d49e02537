// Carries calls that are whole messages: frames on a socket, or those of a WebSocket.

import type { Socket } from "node:net";
import type { WebSocket } from "ws";
import type { RequestHead } from "../codec.ts";
import type { Caller, Plugin } from "../plugin.ts";
import { type Framing, framed, unframer } from "./frames.ts";
import { decodeBytes } from "./inbox.ts";

const NOT_JSON = "This is not JSON.";

/** One connection. */
interface Channel {
  socket: Socket;
  connection: number;
  head: RequestHead;
  send(message: Buffer): void;
  /** Sends the first half of a message. */
  sendHalf(message: Buffer): void;
}

type Origin = Pick<Channel, "socket" | "connection"> & Pick<RequestHead, "port">;

export function serveFrames(plugin: Plugin, framing: Framing, { socket, connection, port }: Origin): void {
  let waiting = 0;
  let isUnterminated = false;
  const channel: Channel = {
    socket,
    connection,
    head: { method: "", url: "", headers: {}, port, carrier: framing },
    send(message) {
      socket.write(framed(message, framing));
      if (--waiting === 0 && socket.readableEnded) socket.end();
    },
    sendHalf: (message) => socket.write(framed(message, framing).subarray(0, 4 + (message.length >> 1))),
  };
  const take = unframer(framing, (message) => {
    waiting += 1;
    plugin.receive(callerOn(channel), message === "too-large" ? message : decodeBytes(message));
  });
  socket.on("data", (chunk) => {
    isUnterminated = framing === "lines" && !chunk.includes("\n");
    take(chunk);
  });
  // A client that sends no line end may close its side in place of one, and still wait. Any other has left.
  socket.on("end", () => (isUnterminated && waiting > 0) || socket.end());
}

export function serveWebSocket(plugin: Plugin, peer: WebSocket, origin: Origin, headers: RequestHead["headers"]): void {
  const { socket, connection, port } = origin;
  const channel: Channel = {
    socket,
    connection,
    head: { method: "", url: "", headers, port, carrier: "websocket" },
    // Text that is not UTF-8 would make the client close the connection.
    send: (message) => peer.send(message.toString()),
    sendHalf: (message) => peer.send(message.subarray(0, message.length >> 1).toString(), { fin: false }),
  };
  peer.on("error", () => {});
  peer.on("message", (message: Buffer) => plugin.receive(callerOn(channel), decodeBytes(message)));
}

function callerOn({ socket, connection, head, send, sendHalf }: Channel): Caller {
  return {
    connection,
    head,
    get hasLeft() {
      return socket.destroyed;
    },
    onLeave(listener) {
      socket.setMaxListeners(0).once("close", listener);
      return () => socket.off("close", listener);
    },
    send({ status, text }, fault, announce) {
      const whole = Buffer.from(text);
      if (fault === undefined) {
        announce({ status, text });
        send(whole);
      } else if (fault === "bad-utf8") {
        // Inside a string, so that the reply is still JSON.
        const at = Math.max(whole.lastIndexOf('"'), 0);
        const bytes = Buffer.concat([whole.subarray(0, at), Buffer.of(0xff, 0xfe), whole.subarray(at)]);
        announce({ status, text: bytes.toString() });
        send(bytes);
      } else {
        announce(
          fault === "short-body"
            ? { status, text: text.slice(0, text.length >> 1) }
            : { text: fault === "bad-http" ? NOT_JSON : "" },
        );
        if (fault === "short-body") sendHalf(whole);
        if (fault === "bad-http") send(Buffer.from(NOT_JSON));
        socket.destroySoon();
      }
    },
  };
}
