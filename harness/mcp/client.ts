import { isRecord, withExactMember } from "../../cases/format/io/json.ts";
import { DEFAULT_STEP_SECONDS, MAX_PAGES } from "../../cases/format/io/limits.ts";
import type { HttpEvent, JsonRpcMessage, LogEvent } from "../../cases/format/log.ts";
import {
  HANDSHAKE_VERSIONS,
  INITIALIZE_PARAMS,
  offersStateless,
  statelessParams,
  withPage,
} from "../../cases/format/mcp.ts";
import type { ListedTool } from "../../cases/format/tool-map.ts";
import { isWebSocket, type Transport } from "../../cases/format/vocabulary.ts";
import type { Channel, ConnectionTap } from "./connection-tap.ts";
import { argumentHeaders } from "./request-headers.ts";

/** For what a server need not answer: the headers of an idle stream, or a request of a revision that it may not know. */
export const COURTESY_SECONDS = 2;
/** How often a server may ask for one request to be made again. */
const MAX_ROUNDS = 10;

export interface PendingRequest {
  /** It changes when the server asks for the request again. */
  id: number;
  method: string;
  params: unknown;
  rounds: number;
  /** No more is to come: the response is here, or the request was refused, or the server has ended. */
  settled: boolean;
  response?: JsonRpcMessage;
  /** The HTTP status with which it was refused. */
  refusedWith?: number | undefined;
}

/** What a server did not do when a client came, and what it said if it refused. */
interface Unopened {
  task: string;
  refusal?: string;
}

/**
 * A raw MCP client, which on a WebSocket speaks bare JSON-RPC.
 * An SDK client would validate, retry and time out by itself,
 * and so hide from the log just what the judge is looking for.
 */
export class McpClient {
  tools: ListedTool[] = [];
  /** A tools/list_changed has come since the last tools/list was sent. */
  toolsChanged = false;
  /** The server speaks 2026-07-28. */
  isStateless: boolean;
  /** The result with which the server opened the connection. */
  greeting: unknown;
  readonly notifications = new Set<string>();
  readonly transport: Transport;
  readonly tap: ConnectionTap;
  readonly #channel: Channel;
  readonly #pending = new Map<unknown, PendingRequest>();
  readonly #unsubscribe: () => void;
  #renewal: Promise<unknown> | undefined;
  #discovery: PendingRequest | undefined;
  #lastId = 0;
  #lastToken = 0;
  #answers = 0;
  /** Replies whose id is that of no open request. */
  #strays = 0;
  #serverEnded = false;

  constructor(channel: Channel, tap: ConnectionTap, transport: Transport = "stdio") {
    this.transport = transport;
    this.isStateless = transport === "stateless";
    this.#channel = channel;
    this.tap = tap;
    this.#unsubscribe = tap.log.subscribe((event) => this.#observe(event));
  }

  get sessionId(): string | undefined {
    return this.#channel.sessionId;
  }

  /** The server offered 2026-07-28 only when the client had given up waiting and made the handshake. */
  get missedOffer(): boolean {
    return !this.isStateless && offersStateless(this.#discovery?.response?.result);
  }

  withProgress(params: object): object {
    this.#lastToken += 1;
    return { ...params, _meta: { progressToken: `progress-${this.#lastToken}` } };
  }

  send(method: string, params?: unknown): PendingRequest {
    // 2026-07-28 has no ping, and every server of it answers this in its place.
    const known = this.isStateless && method === "ping" ? "server/discover" : method;
    const request: PendingRequest = { id: 0, method: known, params, rounds: 0, settled: this.#serverEnded };
    this.#transmit(request, params);
    return request;
  }

  notify(method: string, params?: unknown): void {
    this.#channel.send({ jsonrpc: "2.0", method, ...(params !== undefined && { params }) });
  }

  cancel({ id }: PendingRequest): void {
    if (this.isStateless && this.#channel.hangUp) this.#channel.hangUp(id);
    else this.notify("notifications/cancelled", { requestId: id });
  }

  /** Breaks off every open response, as a network may. The session goes on. */
  dropStreams(): void {
    this.#channel.dropStreams?.();
  }

  #transmit(request: PendingRequest, given: unknown): void {
    this.#pending.delete(request.id);
    this.#lastId += 1;
    Object.assign(request, { id: this.#lastId, rounds: request.rounds + 1 });
    this.#pending.set(request.id, request);
    const { id, method } = request;
    const params = this.isStateless ? statelessParams(given) : given;
    const call = method === "tools/call" && isRecord(params) ? params : {};
    const headers = argumentHeaders(this.tools.find(({ name }) => name === call.name)?.inputSchema, call.arguments);
    const envelope: JsonRpcMessage = { jsonrpc: "2.0", id, method };
    this.#channel.send(params === undefined ? envelope : withExactMember(envelope, "params", params), headers);
  }

  /** The response, or undefined if none came in time. */
  async wait(request: PendingRequest, seconds: number): Promise<JsonRpcMessage | undefined> {
    await this.tap.log.until(() => request.settled, seconds);
    return request.response;
  }

  request(method: string, params: unknown, seconds: number): Promise<JsonRpcMessage | undefined> {
    return this.wait(this.send(method, params), seconds);
  }

  /** Sends a WebSocket frame as it is, and waits for whatever answers it. */
  async sendText(text: string, seconds: number): Promise<boolean> {
    const before = this.#answers;
    this.#channel.sendText?.(text);
    await this.tap.log.until(() => this.#answers > before || this.#serverEnded, seconds);
    return this.#answers > before;
  }

  /**
   * Does what the transport needs before the first request. Undefined if all went well.
   * With `discoverySeconds` it first asks for 2026-07-28, as Claude Code and Codex do, and waits so long for an offer.
   */
  async open(seconds: number, discoverySeconds?: number): Promise<Unopened | undefined> {
    if (isWebSocket(this.transport)) return this.#openSocket(seconds);
    if (this.isStateless) return this.#greet("server/discover", {}, seconds);
    if (discoverySeconds && this.transport !== "sse" && (await this.#discover(discoverySeconds))) return undefined;
    const unopened = await this.#greet("initialize", INITIALIZE_PARAMS, seconds);
    if (unopened?.refusal === undefined || this.transport === "sse") return unopened;
    // A server that speaks only 2026-07-28 refuses the handshake. For any other, that refusal is the news.
    this.isStateless = true;
    return (await this.#greet("server/discover", {}, Math.min(seconds, COURTESY_SECONDS))) && unopened;
  }

  async #discover(seconds: number): Promise<boolean> {
    this.#discovery = this.send("server/discover", statelessParams({}));
    const { result } = (await this.wait(this.#discovery, seconds)) ?? {};
    if (!offersStateless(result)) return false;
    this.isStateless = true;
    this.greeting = result;
    await this.#subscribe();
    return true;
  }

  async #greet(opener: string, params: object, seconds: number): Promise<Unopened | undefined> {
    const before = this.#strays;
    const request = this.send(opener, params);
    const { result, error } = (await this.wait(request, seconds)) ?? {};
    const supported = isRecord(error?.data) && Array.isArray(error.data.supported) ? error.data.supported : [];
    const protocolVersion = HANDSHAKE_VERSIONS.find((version) => supported.includes(version));
    if (protocolVersion && params === INITIALIZE_PARAMS) {
      return this.#greet(opener, { ...params, protocolVersion }, seconds);
    }
    const refusal = error?.message ?? (request.refusedWith && `HTTP ${request.refusedWith}`);
    if (refusal || error) return { task: opener, refusal: String(refusal) };
    if (!request.response) return { task: `answer ${opener}${this.#strays > before ? " under its id" : ""}` };
    this.greeting = result;
    await (this.isStateless ? this.#subscribe() : this.#confirmOpening());
    return undefined;
  }

  async #confirmOpening(): Promise<void> {
    this.notify("notifications/initialized");
    if (this.#channel.listen) {
      // A server may send no headers on an idle stream. Its notifications still arrive, so that is no failure.
      await Promise.race([this.#channel.listen(), this.tap.log.until(() => false, COURTESY_SECONDS)]);
    }
  }

  /** At 2026-07-28 a server tells only those clients of a change that ask for it. */
  async #subscribe(): Promise<void> {
    const { capabilities } = isRecord(this.greeting) ? this.greeting : {};
    if (!isRecord(capabilities) || !isRecord(capabilities.tools) || !capabilities.tools.listChanged) return;
    const request = this.send("subscriptions/listen", { notifications: { toolsListChanged: true } });
    const isAnswered = (): boolean =>
      request.settled || this.notifications.has("notifications/subscriptions/acknowledged");
    await this.tap.log.until(isAnswered, COURTESY_SECONDS);
  }

  /** Refreshes `tools` from every page. False if a page did not come. */
  async listTools(seconds: number): Promise<boolean> {
    if (isWebSocket(this.transport)) return true;
    this.toolsChanged = false;
    let tools: ListedTool[] = [];
    let cursor: unknown;
    for (let page = 0; page < MAX_PAGES; page += 1) {
      const response = await this.request("tools/list", cursor === undefined ? undefined : { cursor }, seconds);
      if (!response) return false;
      const before = tools;
      tools = withPage(before, cursor, response.result);
      cursor = isRecord(response.result) ? response.result.nextCursor : undefined;
      if (cursor === undefined || cursor === null || tools === before) break;
    }
    this.tools = tools;
    return true;
  }

  async close(): Promise<void> {
    this.#unsubscribe();
    this.#end();
    await this.#channel.close();
  }

  async #openSocket(seconds: number): Promise<Unopened | undefined> {
    const { opened } = this.#channel;
    const outcome = await Promise.race([opened, this.tap.log.until(() => this.#serverEnded, seconds)]);
    if (outcome === undefined) return undefined;
    if (this.transport === "ws-out") return { task: typeof outcome === "string" ? `dial in (${outcome})` : "dial in" };
    const isRefusal = typeof outcome === "string" && !this.#serverEnded;
    return isRefusal ? { task: "a WebSocket", refusal: outcome } : { task: "accept a WebSocket" };
  }

  #end(): void {
    this.#serverEnded = true;
    for (const id of this.#pending.keys()) this.#settle(id);
  }

  #observe(event: LogEvent): void {
    if (!("process" in event) || event.process !== this.tap.process) return;
    if (event.kind === "exit") this.#end();
    if (!("connection" in event) || event.connection !== this.tap.connection) return;
    if (event.kind === "closed") this.#end();
    if (event.kind === "junk") this.#answers += 1;
    if (event.kind === "http" && (event.status ?? 500) >= 300) this.#refused(event);
    if (event.kind === "mcp" && event.from === "server") this.#receive(event.message);
  }

  #refused({ rpcId, status, requestHeaders }: HttpEvent): void {
    const request = this.#pending.get(rpcId);
    const sessionId = requestHeaders["mcp-session-id"];
    if (status !== 404 || sessionId === undefined || request?.rounds !== 1) {
      this.#settle(rpcId, { refusedWith: status });
      return;
    }
    // A server may end a session at any time. It has not taken the request, which a client then makes in a new one.
    if (sessionId === this.sessionId) {
      this.#channel.forgetSession?.();
      this.#renewal = this.#greet("initialize", INITIALIZE_PARAMS, DEFAULT_STEP_SECONDS);
    }
    void this.#renewal?.then(() => this.#serverEnded || this.#transmit(request, request.params));
  }

  #receive(message: JsonRpcMessage): void {
    const { id, method } = message;
    if (method === undefined) {
      this.#answers += 1;
      if (!this.#pending.has(id)) this.#strays += 1;
      // The request's id came back as text, so no better answer will follow.
      if (typeof id === "string" && `${Number(id)}` === id) this.#settle(Number(id));
      else if (!this.#repeatIfAsked(message)) this.#settle(id, { response: message });
      return;
    }
    this.notifications.add(method);
    if (method === "notifications/tools/list_changed") this.toolsChanged = true;
    else if (id !== undefined) {
      const answer = method === "ping" ? { result: {} } : { error: { code: -32601, message: "Method not found" } };
      this.#channel.send({ jsonrpc: "2.0", id, ...answer });
    }
  }

  /** At 2026-07-28 a server may hand back its state in place of a result, for the client to bring again. */
  #repeatIfAsked({ id, result }: JsonRpcMessage): boolean {
    const request = this.#pending.get(id);
    if (!request || request.rounds >= MAX_ROUNDS || !isRecord(result)) return false;
    if (result.resultType !== "input_required" || Object.keys(result.inputRequests ?? {}).length > 0) return false;
    this.#transmit(request, { ...(request.params ?? {}), requestState: result.requestState });
    return true;
  }

  #settle(id: unknown, outcome: Pick<PendingRequest, "response" | "refusedWith"> = {}): void {
    const request = this.#pending.get(id);
    if (!request) return;
    Object.assign(request, { settled: true }, outcome);
    // A refusal's status comes first, and the error in its body may follow.
    if (outcome.refusedWith === undefined) this.#pending.delete(id);
  }
}
