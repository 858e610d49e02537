// Puts a fake plugin on its ports and sockets, behind the carrier that its contract names.

import { once } from "node:events";
import { type AddressInfo, createServer, type Server, type Socket } from "node:net";
import type { Wire } from "../../cases/format/contract.ts";
import type { ScriptedReply } from "../../cases/format/reply.ts";
import { MAX_BODY_BYTES } from "../codec.ts";
import { Plugin, type PluginOptions } from "../plugin.ts";
import { carrierOf } from "./frames.ts";
import { HttpCarrier } from "./http.ts";
import { type ListenOn, listen } from "./listen.ts";
import { serveFrames, serveWebSocket } from "./messages.ts";

interface FakePluginOptions extends PluginOptions {
  listen: ListenOn;
  /** Further places in which the same plugin answers. */
  also?: ListenOn[] | undefined;
}

export interface FakePlugin {
  /** `http://host:port`, or the socket's path. */
  url: string;
  port?: number;
  /** Replaces a route's script. Once it is spent, replies are ordinary again. A refusal comes before any script. */
  script(route: string, replies: ScriptedReply[]): void;
  /** Sends the replies held under this name, and lets later ones pass. */
  release(hold: string): void;
  /** Makes later replies under this name wait again. */
  holdAgain(hold: string): void;
  /** Drops every connection, with no further event. */
  close(): Promise<void>;
}

export async function startFakePlugin(options: FakePluginOptions): Promise<FakePlugin> {
  const { listen: first, also = [], contract, profile } = options;
  const { carrier = "http" } = contract.openApi ?? {};
  const plugin = new Plugin(options, () => (servers[0]?.address() as AddressInfo | undefined)?.port);
  const http = new HttpCarrier(plugin, profile !== "socket");
  const originOf = (socket: Socket) => {
    const { id, port } = http.connectionOf(socket);
    return { socket, connection: id, port };
  };
  if (carrier === "websocket" || carrier === "any") {
    const { WebSocketServer } = await import("ws");
    const upgrader = new WebSocketServer({ noServer: true, maxPayload: MAX_BODY_BYTES });
    http.server.on("upgrade", (request, socket: Socket, head) =>
      upgrader.handleUpgrade(request, socket, head, (peer) =>
        serveWebSocket(plugin, peer, originOf(socket), request.headers),
      ),
    );
  }

  const sockets = new Set<Socket>();
  const serve = (socket: Socket, by: NonNullable<Wire["carrier"]>): void => {
    if (by === "any") sniff(socket, serve);
    else if (by === "http" || by === "websocket") http.server.emit("connection", socket);
    else serveFrames(plugin, by, originOf(socket));
  };
  const serverAt = (place: ListenOn): Server =>
    createServer({ allowHalfOpen: true, noDelay: true }, (socket) => {
      sockets.add(socket.on("error", () => {}).on("close", () => sockets.delete(socket)));
      if (also.length > 0) http.connectionOf(socket).port = "socket" in place ? place.name : socket.localPort;
      serve(socket, carrier);
    });
  // Node's own listener is the fastest.
  const places = [first, ...also];
  const servers: Server[] = carrier === "http" && also.length === 0 ? [http.server] : places.map(serverAt);

  let closed: Promise<unknown> | undefined;
  const close = async (): Promise<void> => {
    http.flush();
    plugin.close();
    closed ??= Promise.all(servers.map((server) => server.listening && once(server.close(), "close")));
    http.server.closeAllConnections();
    for (const socket of sockets) socket.destroy();
    await closed;
  };
  const addresses = [];
  try {
    for (const [index, server] of servers.entries()) addresses.push(await listen(server, places[index] ?? first));
  } catch (error) {
    await close();
    throw error;
  }
  const { scripts } = plugin;
  return {
    ...(addresses[0] as Pick<FakePlugin, "url" | "port">),
    script: (route, replies) => scripts.set(route, replies),
    release: (hold) => scripts.release(hold),
    holdAgain: (hold) => scripts.holdAgain(hold),
    close,
  };
}

function sniff(socket: Socket, serve: (socket: Socket, carrier: NonNullable<Wire["carrier"]>) => void): void {
  let start = Buffer.alloc(0);
  const look = (chunk: Buffer): void => {
    start = Buffer.concat([start, chunk]);
    const carrier = carrierOf(start);
    if (!carrier) return;
    socket.off("data", look).pause().unshift(start);
    serve(socket, carrier);
    socket.resume();
  };
  socket.on("data", look);
}
