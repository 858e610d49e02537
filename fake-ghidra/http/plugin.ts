import type { BackendEvent, ReplyEvent, RequestEvent } from "../../cases/format/backend-events.ts";
import type { Operation } from "../../cases/format/contract.ts";
import { urlPathOf } from "../../cases/format/contract.ts";
import type { ScriptedReply } from "../../cases/format/reply.ts";
import { Responder, type ResponderOptions } from "../ghidra-mcp/responder.ts";
import { OpenApiDialect } from "../openapi/dialect.ts";
import type { Answer, Dialect, Inspection, RequestBody, RequestHead } from "./dialect.ts";
import { unreadable } from "./dialect.ts";
import { applyScript, Scripts } from "./scripts.ts";

export interface PluginOptions extends ResponderOptions {
  /** Names this backend in its events. */
  name: string;
  onEvent(event: BackendEvent): void;
  /** Another backend's token, which no header of a request to this one may hold. */
  foreignToken?: string | undefined;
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

export type Fault = ScriptedReply["fault"];

/** Is told what will be sent, before any of it is. */
export type Announce = (sent: Pick<ReplyEvent, "status" | "text">) => void;

/** One request's sender, over a socket or inside the process. */
export interface Caller {
  readonly connection: number;
  readonly head: RequestHead;
  readonly hasLeft: boolean;
  /** Returns a function that stops watching. */
  onLeave(listener: () => void): () => void;
  send(answer: Answer, fault: Fault, announce: Announce): void;
}

type Send = (answer: Answer, fault?: Fault) => void;

/** What the fake does with a request, however it came: inspect it, log it, and refuse, script or replay its answer. */
export class Plugin {
  readonly scripts = new Scripts();
  readonly #options: PluginOptions;
  readonly #dialect: Dialect;
  #requestCount = 0;
  #closed = false;

  constructor(options: PluginOptions, tcpPort: () => number | undefined) {
    this.#options = options;
    this.#dialect = options.contract.openApi ? new OpenApiDialect(options) : new Responder(options, tcpPort);
  }

  /** No event follows, and no reply that is kept back is sent. */
  close(): void {
    this.#closed = true;
    this.scripts.cancelAll();
  }

  /** Drops the request if a script wants that done before its body is read, and says whether it did. */
  dropUnread(caller: Caller): boolean {
    const early = this.#dialect.inspect(caller.head, "unread");
    const drops = this.#dialect.routeToRun(early) && this.scripts.peek(early.route)?.fault === "drop-before-read";
    if (drops) this.#respond(caller, early, "unread");
    return drops === true;
  }

  receive(caller: Caller, body: RequestBody): void {
    this.#respond(caller, this.#dialect.inspect(caller.head, body), body);
  }

  /** Bytes that are no request still reach the log. Returns their answer, or nothing if the connection is to be closed. */
  receiveJunk(connection: number, reason: string): Answer | undefined {
    const inspection = unreadable("", `The bytes are not an HTTP request for the plugin (${reason}).`);
    const request = this.#logRequest(connection, { method: "", url: "", headers: {} }, inspection, false);
    const answer = this.#dialect.turnAway(inspection);
    const hangsUp = this.#dialect.hangsUpOn(inspection);
    const sent = hangsUp ? { fault: "drop-after-read", text: "" } : { status: answer.status, text: answer.text };
    this.#emit({ kind: "reply", backend: this.#options.name, request, source: answer.source, ...sent });
    return hangsUp ? undefined : answer;
  }

  #emit(event: BackendEvent): void {
    if (!this.#closed) this.#options.onEvent(event);
  }

  #respond(caller: Caller, inspection: Inspection, body: RequestBody): void {
    const { name: backend, forward } = this.#options;
    const request = this.#logRequest(caller.connection, caller.head, inspection, body === "unread");
    if (body === "cut-short" || caller.hasLeft) {
      this.#emit({ kind: "hangup", backend, request });
      return;
    }
    const send: Send = (answer, fault) =>
      caller.send(answer, fault, (sent) =>
        this.#emit({ kind: "reply", backend, request, source: answer.source, ...(fault && { fault }), ...sent }),
      );

    const route = this.#dialect.routeToRun(inspection);
    const scripted = route && this.scripts.take(route.path);
    if (!route)
      send(this.#dialect.turnAway(inspection), this.#dialect.hangsUpOn(inspection) ? "drop-after-read" : undefined);
    else if (forward) this.#forward(forward, caller, { route, path: inspection.path, body, request }, send);
    else if (!scripted) send(this.#dialect.ordinaryAnswer(route, inspection));
    else {
      const stopWatching = caller.onLeave(() => {
        cancel();
        this.#emit({ kind: "hangup", backend, request });
      });
      const cancel = this.scripts.whenDue(scripted, () => {
        stopWatching();
        send(applyScript(scripted, this.#dialect.ordinaryAnswer(route, inspection)), scripted.fault);
      });
    }
  }

  #forward(
    forward: Forward,
    caller: Caller,
    { route, path, body, request }: { route: Operation; path: Inspection["path"]; body: RequestBody; request: number },
    send: Send,
  ): void {
    const { method, url, headers } = caller.head;
    const left = new AbortController();
    const stopWatching = caller.onLeave(() => {
      left.abort();
      this.#emit({ kind: "hangup", backend: this.#options.name, request });
    });
    // The path is the one that was judged, however the request spelt it.
    const target = urlPathOf(route, path) + (/^[^?#]*(\?[^#]*)/.exec(url)?.[1] ?? "");
    const text = typeof body === "string" ? "" : body.text;
    void forward({ method, target, body: text, contentType: headers["content-type"], signal: left.signal }).then(
      (answer) => {
        stopWatching();
        if (!left.signal.aborted) send(answer);
      },
    );
  }

  #logRequest(connection: number, head: RequestHead, inspection: Inspection, unread: boolean): number {
    const event: RequestEvent = {
      kind: "request",
      backend: this.#options.name,
      profile: this.#options.contract.openApi ? undefined : this.#options.profile,
      request: ++this.#requestCount,
      connection,
      method: head.method,
      url: inspection.url ?? head.url,
      route: inspection.route,
      effect: inspection.effect,
      query: inspection.query,
      body: inspection.body,
      violations: inspection.violations,
    };
    if (inspection.path) event.path = inspection.path;
    if (inspection.bodyKind) event.bodyKind = inspection.bodyKind;
    if (head.port) event.port = head.port;
    if (unread) event.unread = true;
    const { foreignToken } = this.#options;
    if (foreignToken && JSON.stringify(head.headers).includes(foreignToken)) event.holdsToken = true;
    this.#emit(event);
    return event.request;
  }
}
