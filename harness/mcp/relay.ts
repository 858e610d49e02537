import { once } from "node:events";
import { createServer, type Socket } from "node:net";
import type { Readable } from "node:stream";
import { packagePath } from "../../cases/format/io/package-path.ts";
import type { PipedProcess } from "../sandbox/processes.ts";
import type { ConnectionTap } from "./connection-tap.ts";

interface RelayedServer {
  child: PipedProcess;
  tap: ConnectionTap;
  /** The agent has closed its end. */
  hangUp(): void;
}

interface Relay {
  /** What the agent is told to launch. */
  address: { command: string; args: string[] };
  close(): void;
}

/** Joins each launch of the relay to a server of its own, and logs the bytes that pass without changing them. */
export async function startRelay(path: string, serve: () => RelayedServer): Promise<Relay> {
  const sockets = new Set<Socket>();
  const listener = createServer({ allowHalfOpen: true }, (socket) => {
    sockets.add(socket);
    const { child, tap, hangUp } = serve();
    record(socket, tap, "client");
    record(child.stdout, tap, "server");
    socket.pipe(child.stdin, { end: false });
    child.stdout.pipe(socket);
    socket.on("end", hangUp).on("error", () => {});
    socket.on("close", () => {
      hangUp();
      // Unpiping paused it, and the server's last words belong in the log.
      child.stdout.resume();
    });
  }).listen(path);
  await once(listener, "listening");
  return {
    address: { command: process.execPath, args: [packagePath("dist/harness/mcp/relay-main.js"), path] },
    close() {
      listener.close();
      for (const socket of sockets) socket.destroy();
    },
  };
}

function record(stream: Readable, tap: ConnectionTap, from: "client" | "server"): void {
  const lines = tap.lines(from);
  stream.on("data", (chunk: Buffer) => lines.push(chunk)).on("end", () => lines.end());
}
