import type { Transport } from "../../cases/format/vocabulary.ts";
import type { Channel, ConnectionTap } from "../mcp/connection-tap.ts";
import { sseChannel, streamableChannel } from "../mcp/http.ts";
import { bearerHeader } from "../mcp/http-exchange.ts";
import { stdioChannel } from "../mcp/stdio.ts";
import { awaitDial, dial, webSocketChannel } from "../mcp/websocket.ts";
import type { ProcessFamily } from "../sandbox/processes.ts";
import type { Launch } from "./launch.ts";

interface Server {
  launch: Launch;
  family: ProcessFamily | undefined;
  exit: unknown;
}

/** A new connection to a server, on any transport that its launch has an endpoint for. */
export function openChannel(server: Server, transport: Transport, tap: ConnectionTap): Channel {
  const { launch, family } = server;
  if (transport === "stdio") {
    if (!family) throw new Error("a stdio server needs a command");
    return stdioChannel(family.child, tap);
  }
  const url = launch.endpoints[transport];
  if (!url) throw new Error(`the server has no ${transport} endpoint`);
  const headers = bearerHeader(launch.bearer);
  const isStarting = (): boolean => family !== undefined && !server.exit;
  switch (transport) {
    case "http":
    case "stateless":
      return streamableChannel(url, headers, tap);
    case "sse":
      return sseChannel(url, headers, tap);
    case "ws":
      return webSocketChannel((signal) => dial(url, headers, tap, { signal, isStarting }), tap);
    case "ws-out":
      return webSocketChannel((signal) => awaitDial(url, launch.bearer, tap, signal), tap);
  }
}
