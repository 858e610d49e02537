import { createServer, type IncomingMessage, type Server, type ServerResponse, STATUS_CODES } from "node:http";
import type { AddressInfo } from "node:net";
import { createServer as createTcpServer, type Server as TcpServer } from "node:net";
import type { Duplex } from "node:stream";
import { MIB } from "../../cases/format/io/limits.ts";
import type { ScriptedReply } from "../../cases/format/reply.ts";
import { Inbox } from "./inbox.ts";
import { type ListenOn, listen } from "./listen.ts";
import { Plugin, type PluginOptions } from "./plugin.ts";
import { liftRawTarget } from "./raw-target.ts";
import { SocketCaller } from "./wire.ts";

interface FakePluginOptions extends PluginOptions {
  listen: ListenOn;
  /** Further loopback ports on which the same plugin answers. */
  otherPorts?: number[] | undefined;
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

interface Connection {
  id: number;
  latest?: ServerResponse;
  /** The target of the next request, which Node's parser was not shown. */
  rawTarget?: string;
}

/** Kept on the socket: a Map that every connection passes through makes the garbage collector promote them all. */
const CONNECTION = Symbol("connection");
type Socket = Duplex & { [CONNECTION]?: Connection };

export async function startFakePlugin(options: FakePluginOptions): Promise<FakePlugin> {
  const listener = new Listener(options);
  const { scripts } = listener.plugin;
  const address = await listen(listener.server, options.listen);
  for (const port of options.otherPorts ?? []) await listener.listenAlsoOn(port);
  return {
    ...address,
    script: (route, replies) => scripts.set(route, replies),
    release: (hold) => scripts.release(hold),
    holdAgain: (hold) => scripts.holdAgain(hold),
    close: () => listener.close(),
  };
}

/** Takes requests off sockets, also those that Node would not, and hands them to the plugin. */
class Listener {
  readonly server: Server;
  readonly plugin: Plugin;
  readonly #keepsAlive: boolean;
  readonly #inbox = new Inbox();
  readonly #others: TcpServer[] = [];
  #connectionCount = 0;
  #closed: Promise<void> | undefined;

  constructor(options: PluginOptions) {
    this.plugin = new Plugin(options, () => (this.server.address() as AddressInfo).port);
    this.#keepsAlive = options.profile !== "socket";
    const receive = this.#receive.bind(this);
    // Node must neither answer nor time out by itself: the log would not show it.
    this.server = createServer({ requireHostHeader: false, requestTimeout: 0, keepAliveTimeout: 0, maxHeaderSize: MIB })
      .on("request", receive)
      .on("checkExpectation", receive)
      .on("connect", (_, socket) => this.#receiveJunk(socket.on("error", () => {}).resume(), "CONNECT"))
      .on("clientError", (error, socket) => this.#recover(error, socket));
  }

  async listenAlsoOn(port: number): Promise<void> {
    const other = createTcpServer({ allowHalfOpen: true }, (socket) => this.server.emit("connection", socket));
    this.#others.push(other);
    await listen(other, { port });
  }

  close(): Promise<void> {
    for (const other of this.#others) other.close();
    this.#inbox.flush();
    this.plugin.close();
    this.#closed ??= new Promise((resolve) => {
      this.server.close(() => resolve());
      this.server.closeAllConnections();
    });
    return this.#closed;
  }

  #connectionOf(socket: Socket): Connection {
    socket[CONNECTION] ??= { id: ++this.#connectionCount, latest: undefined, rawTarget: undefined };
    return socket[CONNECTION];
  }

  #receive(request: IncomingMessage, response: ServerResponse): void {
    const connection = this.#connectionOf(request.socket);
    connection.latest = response;
    request.url = connection.rawTarget ?? request.url;
    connection.rawTarget = undefined;
    if (this.#others.length > 0) Object.assign(request, { port: request.socket.localPort });
    if (!this.#keepsAlive) response.shouldKeepAlive = false;

    const caller = new SocketCaller(connection.id, response);
    if (this.plugin.scripts.dropsBeforeRead) {
      this.#inbox.flush();
      if (this.plugin.dropUnread(caller)) return;
    }
    this.#inbox.add(request, (body) => this.plugin.receive(caller, body));
  }

  #recover({ code, rawPacket }: Error & { code?: string; rawPacket?: Buffer }, socket: Duplex): void {
    this.#inbox.flush();
    const lifted = code === "HPE_INVALID_URL" && rawPacket && liftRawTarget(socket, rawPacket);
    if (lifted) {
      (lifted.stream as Socket)[CONNECTION] = { id: this.#connectionOf(socket).id, rawTarget: lifted.target };
      this.server.emit("connection", lifted.stream);
    } else if (code?.startsWith("HPE_")) this.#receiveJunk(socket, code);
    else socket.destroy();
  }

  #receiveJunk(socket: Duplex, reason: string): void {
    const connection = this.#connectionOf(socket);
    // A request that is cut short or still waiting is logged when its connection closes.
    const isBusy = !socket.writable || connection.latest?.writableEnded === false;
    const answer = isBusy ? undefined : this.plugin.receiveJunk(connection.id, reason);
    if (!answer) {
      socket.destroy();
      return;
    }
    const { status, contentType, text } = answer;
    const headers = `Content-Type: ${contentType}\r\nContent-Length: ${Buffer.byteLength(text)}\r\nConnection: close`;
    socket.end(`HTTP/1.1 ${status} ${STATUS_CODES[status]}\r\n${headers}\r\n\r\n${text}`, () => socket.destroy());
  }
}
