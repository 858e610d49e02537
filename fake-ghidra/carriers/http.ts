import { createServer, type IncomingMessage, type Server, type ServerResponse, STATUS_CODES } from "node:http";
import type { Duplex } from "node:stream";
import { MIB } from "../../cases/format/io/limits.ts";
import type { Plugin } from "../plugin.ts";
import { SocketCaller } from "./http-caller.ts";
import { Inbox } from "./inbox.ts";
import { liftRawTarget } from "./raw-target.ts";

interface Connection {
  id: number;
  latest?: ServerResponse;
  /** Where it arrived, if the fake listens in several places. */
  port?: number | string;
  /** The target of the next request, which Node's parser was not shown. */
  rawTarget?: string;
}

/** Kept on the socket: a Map that every connection passes through makes the garbage collector promote them all. */
const CONNECTION = Symbol("connection");
type Socket = Duplex & { [CONNECTION]?: Connection };

/** Takes requests off sockets, also those that Node would not, and hands them to the plugin. */
export class HttpCarrier {
  readonly server: Server;
  readonly #plugin: Plugin;
  readonly #keepsAlive: boolean;
  readonly #inbox = new Inbox();
  #connectionCount = 0;

  constructor(plugin: Plugin, keepsAlive: boolean) {
    this.#plugin = plugin;
    this.#keepsAlive = keepsAlive;
    const receive = this.#receive.bind(this);
    // Node must neither answer nor time out by itself: the log would not show it.
    this.server = createServer({ requireHostHeader: false, requestTimeout: 0, keepAliveTimeout: 0, maxHeaderSize: MIB })
      .on("request", receive)
      .on("checkExpectation", receive)
      .on("connect", (_, socket) => this.#receiveJunk(socket.on("error", () => {}).resume(), "CONNECT"))
      .on("clientError", (error, socket) => this.#recover(error, socket));
  }

  /** Hands the plugin the requests that have come and wait their turn. */
  flush(): void {
    this.#inbox.flush();
  }

  connectionOf(socket: Socket): Connection {
    socket[CONNECTION] ??= { id: ++this.#connectionCount, latest: undefined, port: undefined, rawTarget: undefined };
    return socket[CONNECTION];
  }

  #receive(request: IncomingMessage, response: ServerResponse): void {
    const connection = this.connectionOf(request.socket);
    connection.latest = response;
    request.url = connection.rawTarget ?? request.url;
    connection.rawTarget = undefined;
    if (connection.port) Object.assign(request, { port: connection.port });
    if (!this.#keepsAlive) response.shouldKeepAlive = false;

    const caller = new SocketCaller(connection.id, response);
    if (this.#plugin.scripts.dropsBeforeRead) {
      this.#inbox.flush();
      if (this.#plugin.dropUnread(caller)) return;
    }
    this.#inbox.add(request, (body) => this.#plugin.receive(caller, body));
  }

  #recover({ code, rawPacket }: Error & { code?: string; rawPacket?: Buffer }, socket: Duplex): void {
    this.#inbox.flush();
    const lifted = code === "HPE_INVALID_URL" && rawPacket && liftRawTarget(socket, rawPacket);
    if (lifted) {
      (lifted.stream as Socket)[CONNECTION] = {
        ...this.connectionOf(socket),
        latest: undefined,
        rawTarget: lifted.target,
      };
      this.server.emit("connection", lifted.stream);
    } else if (code?.startsWith("HPE_")) this.#receiveJunk(socket, code);
    else socket.destroy();
  }

  #receiveJunk(socket: Duplex, reason: string): void {
    const connection = this.connectionOf(socket);
    // A request that is cut short or still waiting is logged when its connection closes.
    const isBusy = !socket.writable || connection.latest?.writableEnded === false;
    const answer = isBusy ? undefined : this.#plugin.receiveJunk(connection.id, reason);
    if (!answer) {
      socket.destroy();
      return;
    }
    const { status, contentType, text } = answer;
    const headers = `Content-Type: ${contentType}\r\nContent-Length: ${Buffer.byteLength(text)}\r\nConnection: close`;
    socket.end(`HTTP/1.1 ${status} ${STATUS_CODES[status]}\r\n${headers}\r\n\r\n${text}`, () => socket.destroy());
  }
}
