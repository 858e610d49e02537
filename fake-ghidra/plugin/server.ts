import { createServer, type IncomingMessage, type Server, type ServerResponse, STATUS_CODES } from "node:http";
import type { AddressInfo } from "node:net";
import type { Duplex } from "node:stream";
import type { BackendEvent, RequestEvent } from "../../cases/format/backend-events.ts";
import type { Route } from "../../cases/format/contract.ts";
import { MIB } from "../../cases/format/limits.ts";
import type { ScriptedReply } from "../../cases/format/reply.ts";
import type { Answer } from "./answers.ts";
import { Inbox } from "./inbox.ts";
import { type ListenOn, listen } from "./listen.ts";
import { liftRawTarget } from "./raw-target.ts";
import { Responder, type ResponderOptions } from "./responder.ts";
import { type Inspection, inspect, type RequestBody, type RequestHead, unreadable } from "./rules/inspect.ts";
import { RouteTable } from "./rules/routes.ts";
import { applyScript, Scripts } from "./scripts.ts";
import { type Fault, writeAnswer } from "./wire.ts";

export interface FakePluginOptions extends ResponderOptions {
  /** Names this backend in its events. */
  name: string;
  listen: ListenOn;
  token?: string;
  onEvent(event: BackendEvent): void;
  /** Answers the valid requests, in the place of the recordings. */
  forward?: Forward | undefined;
}

export type Forward = (request: {
  method: string;
  target: string;
  body: string;
  contentType: string | undefined;
  signal: AbortSignal;
}) => Promise<Answer>;

export interface FakePlugin {
  /** `http://host:port`, or the socket's path. */
  url: string;
  port?: number;
  /** Replaces a route's script. Once it is spent, replies are ordinary again. A refusal comes before any script. */
  script(route: string, replies: ScriptedReply[]): void;
  /** Sends the replies held under this name, and lets later ones pass. */
  release(hold: string): void;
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
  const plugin = new Plugin(options);
  const address = await listen(plugin.server, options.listen);
  return {
    ...address,
    script: (route, replies) => plugin.scripts.set(route, replies),
    release: (hold) => plugin.scripts.release(hold),
    close: () => plugin.close(),
  };
}

class Plugin {
  readonly server: Server;
  readonly scripts = new Scripts();
  readonly #options: FakePluginOptions;
  readonly #table: RouteTable;
  readonly #responder: Responder;
  readonly #inbox = new Inbox();
  #connectionCount = 0;
  #requestCount = 0;
  #closed: Promise<void> | undefined;

  constructor(options: FakePluginOptions) {
    this.#options = options;
    this.#table = new RouteTable(options.contract.routes, options.profile);
    this.#responder = new Responder(options, () => (this.server.address() as AddressInfo).port);
    const receive = this.#receive.bind(this);
    // Node must neither answer nor time out by itself: the log would not show it.
    this.server = createServer({ requireHostHeader: false, requestTimeout: 0, keepAliveTimeout: 0, maxHeaderSize: MIB })
      .on("request", receive)
      .on("checkExpectation", receive)
      .on("connect", (_, socket) => this.#receiveJunk(socket.on("error", () => {}).resume(), "CONNECT"))
      .on("clientError", (error, socket) => this.#recover(error, socket));
  }

  close(): Promise<void> {
    this.#inbox.flush();
    this.#closed ??= new Promise((resolve) => {
      this.server.close(() => resolve());
      this.scripts.cancelAll();
      this.server.closeAllConnections();
    });
    return this.#closed;
  }

  #emit(event: BackendEvent): void {
    if (!this.#closed) this.#options.onEvent(event);
  }

  #connectionOf(socket: Socket): Connection {
    socket[CONNECTION] ??= { id: ++this.#connectionCount, latest: undefined, rawTarget: undefined };
    return socket[CONNECTION];
  }

  #receive(request: IncomingMessage, response: ServerResponse): void {
    const { profile, token } = this.#options;
    const connection = this.#connectionOf(request.socket);
    const head = request as RequestHead;
    connection.latest = response;
    head.url = connection.rawTarget ?? head.url;
    connection.rawTarget = undefined;
    if (profile === "socket") response.shouldKeepAlive = false;

    if (this.scripts.dropsBeforeRead) {
      this.#inbox.flush();
      const early = inspect(head, "unread", this.#table, token);
      if (this.#responder.routeToRun(early) && this.scripts.peek(early.route)?.fault === "drop-before-read") {
        this.#respond(connection, response, early, "unread");
        return;
      }
    }
    this.#inbox.add(request, (body) =>
      this.#respond(connection, response, inspect(head, body, this.#table, token), body),
    );
  }

  #respond(connection: Connection, response: ServerResponse, inspection: Inspection, body: RequestBody): void {
    const { name: backend } = this.#options;
    const request = this.#logRequest(connection, response.req as RequestHead, inspection, body === "unread");
    if (body === "cut-short" || response.req.socket.destroyed) {
      this.#emit({ kind: "hangup", backend, request });
      return;
    }
    const send = (answer: Answer, fault?: Fault) =>
      writeAnswer(response, answer, fault, (sent) =>
        this.#emit({ kind: "reply", backend, request, source: answer.source, ...(fault && { fault }), ...sent }),
      );

    const route = this.#responder.routeToRun(inspection);
    const scripted = route && this.scripts.take(route.path);
    if (!route)
      send(this.#responder.turnAway(inspection), this.#responder.hangsUpOn(inspection) ? "drop-after-read" : undefined);
    else if (this.#options.forward) this.#forward(this.#options.forward, response, { route, body, request }, send);
    else if (!scripted) send(this.#responder.ordinaryAnswer(route, inspection));
    else {
      const { socket } = response.req;
      const hangUp = () => {
        cancel();
        this.#emit({ kind: "hangup", backend, request });
      };
      socket.once("close", hangUp);
      const cancel = this.scripts.whenDue(scripted, () => {
        socket.off("close", hangUp);
        send(applyScript(scripted, this.#responder.ordinaryAnswer(route, inspection)), scripted.fault);
      });
    }
  }

  #forward(
    forward: Forward,
    { req: { method = "", url = "", headers, socket } }: ServerResponse,
    { route, body, request }: { route: Route; body: RequestBody; request: number },
    send: (answer: Answer) => void,
  ): void {
    const left = new AbortController();
    const hangUp = () => {
      left.abort();
      this.#emit({ kind: "hangup", backend: this.#options.name, request });
    };
    socket.once("close", hangUp);
    // The path is the one that was judged, however the request spelt it.
    const target = route.path + (/^[^?#]*(\?[^#]*)/.exec(url)?.[1] ?? "");
    const text = typeof body === "string" ? "" : body.text;
    void forward({ method, target, body: text, contentType: headers["content-type"], signal: left.signal }).then(
      (answer) => {
        socket.off("close", hangUp);
        if (!left.signal.aborted) send(answer);
      },
    );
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

  /** Bytes that Node cannot take as a request still reach the log. */
  #receiveJunk(socket: Duplex, reason: string): void {
    const connection = this.#connectionOf(socket);
    // A request that is cut short or still waiting is logged when its connection closes.
    if (!socket.writable || connection.latest?.writableEnded === false) {
      socket.destroy();
      return;
    }
    const inspection = unreadable("", `The bytes are not an HTTP request for the plugin (${reason}).`);
    const request = this.#logRequest(connection, { method: "", url: "" }, inspection, false);
    const { status, contentType, source, text } = this.#responder.turnAway(inspection);
    const reply = { kind: "reply", backend: this.#options.name, request, source } as const;
    if (this.#responder.hangsUpOn(inspection)) {
      this.#emit({ ...reply, fault: "drop-after-read", text: "" });
      socket.destroy();
      return;
    }
    this.#emit({ ...reply, status, text });
    const headers = `Content-Type: ${contentType}\r\nContent-Length: ${Buffer.byteLength(text)}\r\nConnection: close`;
    socket.end(`HTTP/1.1 ${status} ${STATUS_CODES[status]}\r\n${headers}\r\n\r\n${text}`, () => socket.destroy());
  }

  #logRequest(
    connection: Connection,
    head: Omit<RequestHead, "headers">,
    inspection: Inspection,
    unread: boolean,
  ): number {
    const event: RequestEvent = {
      kind: "request",
      backend: this.#options.name,
      profile: this.#options.profile,
      request: ++this.#requestCount,
      connection: connection.id,
      method: head.method,
      url: head.url,
      route: inspection.route,
      effect: inspection.effect,
      query: inspection.query,
      body: inspection.body,
      violations: inspection.violations,
    };
    if (unread) event.unread = true;
    this.#emit(event);
    return event.request;
  }
}
