import { once } from "node:events";
import { createRequire } from "node:module";
import { setTimeout as sleep } from "node:timers/promises";
import type { WebSocket } from "ws";
import { LIMITS } from "../../cases/format/io/limits.ts";
import type { HttpEvent } from "../../cases/format/log.ts";
import { addressOf } from "../sandbox/ports.ts";
import type { Channel, ConnectionTap } from "./connection-tap.ts";

const OPTIONS = { maxPayload: LIMITS.messageBytes, perMessageDeflate: false };
const LISTEN_POLL_MS = 25;
const CLOSE_GRACE_MS = 2000;
/** A server that takes one client at a time may free its place only after it has closed the socket. */
export const VACATE_MS = 100;

/** Few servers need it. An `import()` would let the server dial before anything listens. */
function ws(): typeof import("ws") {
  return createRequire(import.meta.url)("ws");
}

/** An open socket, or why there is none. */
type Opening = WebSocket | string;
type Answer = Pick<HttpEvent, "status" | "error">;

/** Asks for a WebSocket and logs the answer. While `isStarting`, nobody listening is no answer yet. */
export async function dial(
  url: URL,
  headers: Record<string, string>,
  tap: ConnectionTap,
  { signal, isStarting = () => false }: { signal: AbortSignal; isStarting?: () => boolean },
): Promise<Opening> {
  const socket = new (ws().WebSocket)(url, { ...OPTIONS, headers });
  const abort = (): void => socket.terminate();
  signal.addEventListener("abort", abort);
  const answer = await new Promise<Answer>((resolve) => {
    socket.once("open", () => {
      // The server's first message may come with the handshake, so it is held until there is a listener.
      socket.pause();
      resolve({ status: 101 });
    });
    socket.on("error", ({ message }) => resolve({ error: message }));
    socket.once("unexpected-response", (_, { statusCode = 0 }) => resolve({ status: statusCode }));
  });
  signal.removeEventListener("abort", abort);
  if (answer.status !== 101) socket.terminate();
  if (answer.error?.includes("ECONNREFUSED") && isStarting()) {
    await sleep(LISTEN_POLL_MS);
    if (!signal.aborted) return dial(url, headers, tap, { signal, isStarting });
  }
  if (signal.aborted) return "no answer";
  tap.http({ method: "GET", requestHeaders: { upgrade: "websocket", ...headers }, headers: {}, ...answer });
  return answer.status === 101 ? socket : (answer.error ?? `HTTP ${answer.status}`);
}

/** Waits at a URL for the server to dial in, and logs whether it showed the token. It is let in either way. */
export async function awaitDial(
  url: URL,
  token: string | undefined,
  tap: ConnectionTap,
  signal: AbortSignal,
): Promise<Opening> {
  const listener = new (ws().WebSocketServer)({ ...OPTIONS, ...addressOf(url) });
  listener.once("connection", (socket) => socket.pause());
  try {
    const [socket, { headers }] = await once(listener, "connection", { signal });
    const shown = headers.authorization;
    tap.dial(shown === undefined ? "none" : shown === `Bearer ${token}` ? "valid" : "invalid");
    return socket;
  } catch (error) {
    return signal.aborted ? "no connection" : (error as Error).message;
  } finally {
    listener.close();
  }
}

/** JSON-RPC over a WebSocket, whichever side opened it. */
export function webSocketChannel(open: (signal: AbortSignal) => Promise<Opening>, tap: ConnectionTap): Channel {
  const givingUp = new AbortController();
  let socket: WebSocket | undefined;
  const opened = open(givingUp.signal).then((opening) => {
    if (typeof opening === "string") return opening;
    socket = opening;
    socket.on("message", (data) => tap.text("server", data.toString()));
    socket.on(
      "error",
      (error) => "code" in error && error.code === "WS_ERR_UNSUPPORTED_MESSAGE_LENGTH" && tap.overflow(),
    );
    socket.on("close", (code) => tap.closed(code));
    socket.resume();
    return undefined;
  });
  return {
    opened,
    send(message) {
      tap.message("client", message);
      socket?.send(JSON.stringify(message));
    },
    sendText(text) {
      tap.messageOrFrame("client", text);
      socket?.send(text);
    },
    async close() {
      givingUp.abort();
      if (socket) await hangUp(socket);
    },
  };
}

export async function hangUp(socket: WebSocket): Promise<void> {
  if (socket.readyState === socket.CLOSED) return;
  const closed = new Promise((resolve) => socket.once("close", resolve));
  const timer = setTimeout(() => socket.terminate(), CLOSE_GRACE_MS);
  socket.resume();
  socket.close(1000);
  await closed;
  clearTimeout(timer);
  await sleep(VACATE_MS);
}
