// Pairs each call with its answer and its requests, and each request with its reply. Nothing else pairs log lines.

import { isRecord } from "../../../cases/format/io/json.ts";
import { type EventOf, eventsOf, type Logged } from "../../../cases/format/log.ts";
import { withPage } from "../../../cases/format/mcp.ts";
import type { ListedTool } from "../../../cases/format/tool-map.ts";
import { readToolResult, type ToolResult } from "./result.ts";

export interface Request extends EventOf<"request"> {
  /** How it ended: the backend's reply, or the server's hang-up. */
  outcome?: EventOf<"reply" | "hangup">;
  /** The target lets the server send it by itself. */
  isHousekeeping?: boolean;
}

/** A client's JSON-RPC request, and all that came of it. */
export interface ObservedCall {
  method: string;
  /** For a tools/call the tool's name, and otherwise the method. */
  tool: string;
  args: Record<string, unknown>;
  asked: EventOf<"mcp">;
  answer?: EventOf<"mcp">;
  /** Only a tools/call has one. */
  result?: ToolResult;
  /** What reached a backend from the call until its answer, or until the next step. Calls that overlap share some. */
  requests: Request[];
  /** The tools that its connection knew of. For a tools/list, up to and including this page. */
  tools: ListedTool[];
}

export interface ObservedLog {
  /** Each request among them is a `Request`. */
  events: Logged[];
  /** By the line on which each was made. */
  calls: Map<number, ObservedCall>;
  /** The first call of each step, by the line of that step. */
  firstCalls: Map<number, ObservedCall>;
  /** The lines of responses that answer no open request. */
  unasked: Set<number>;
  /** What the server printed on stdout as it started or ended. A thread of its own may print the same at any time. */
  printedAtStart: Set<string>;
}

export function observeLog(logged: readonly Logged[]): ObservedLog {
  const log: ObservedLog = {
    events: [],
    calls: new Map(),
    firstCalls: new Map(),
    unasked: new Set(),
    printedAtStart: new Set(),
  };
  const open = new Map<string, ObservedCall>();
  const underWay = new Set<ObservedCall>();
  const cancelled = new Set<ObservedCall | undefined>();
  const waiting = new Map<string, Request>();
  const listings = new Map<string, ListedTool[]>();
  const lastCase = logged.findLast(({ kind }) => kind === "case-end")?.seq ?? 0;
  let latest: ObservedCall | undefined;
  let isInUse = false;
  let stepLine = 0;

  for (const event of logged) {
    if (event.kind === "request") {
      const request: Request = { ...event };
      waiting.set(`${event.backend} ${event.request}`, request);
      for (const call of new Set([...underWay, latest])) call?.requests.push(request);
      log.events.push(request);
      continue;
    }
    log.events.push(event);
    if (event.kind === "reply" || event.kind === "hangup") {
      const request = waiting.get(`${event.backend} ${event.request}`);
      if (request) request.outcome ??= event;
    }
    if (event.kind === "step" || event.kind === "spawn" || event.kind === "stdin-closed")
      isInUse = event.kind === "step";
    if (event.kind === "junk" && (!isInUse || event.seq > lastCase)) log.printedAtStart.add(event.text);
    if (event.kind === "step") stepLine = event.seq;
    if (event.kind === "case-end") underWay.clear();
    if (event.kind === "case-end" || event.kind === "step") latest = undefined;
    if (event.kind !== "mcp") continue;

    const { id = null, method, params, result } = event.message;
    const connection = `${event.process} ${event.connection}`;
    if (event.from === "client" && method === "notifications/cancelled")
      cancelled.add(open.get(`${connection} ${JSON.stringify(Object(params).requestId)}`));
    if (id === null) continue;
    const key = `${connection} ${JSON.stringify(id)}`;
    if (event.from === "client" && method !== undefined) {
      const { name = "", arguments: args } = method === "tools/call" && isRecord(params) ? params : {};
      const tool = method === "tools/call" ? String(name) : method;
      const tools = listings.get(connection) ?? [];
      latest = { method, tool, args: isRecord(args) ? args : {}, asked: event, requests: [], tools };
      log.calls.set(event.seq, latest);
      if (stepLine > 0 && !log.firstCalls.has(stepLine)) log.firstCalls.set(stepLine, latest);
      // A cancelled call need never be answered, and the requests of its tool's next call are not its own.
      for (const call of underWay) if (cancelled.has(call) && call.tool === tool) underWay.delete(call);
      open.set(key, latest);
      underWay.add(latest);
    } else if (event.from === "server" && method === undefined) {
      const call = open.get(key);
      if (!call) {
        log.unasked.add(event.seq);
        continue;
      }
      open.delete(key);
      underWay.delete(call);
      call.answer = event;
      if (call.method === "tools/call") call.result = readToolResult(event.message);
      if (call.method !== "tools/list") continue;
      call.tools = withPage(call.tools, cursorOf(call), result);
      listings.set(connection, call.tools);
    }
  }
  return log;
}

/** The calls with one of these methods, among some of the log's events or in all of it. */
export function callsIn(log: ObservedLog, methods: string | string[], events = log.events): ObservedCall[] {
  return events
    .flatMap(({ seq }) => log.calls.get(seq) ?? [])
    .filter(({ method }) => [methods].flat().includes(method));
}

export function requestsIn(events: readonly Logged[]): Request[] {
  return events.filter((event) => event.kind === "request");
}

/** Every tool that the server listed at any time, as it last listed it. */
export function everyToolIn(log: ObservedLog): ListedTool[] {
  const listed = callsIn(log, "tools/list").flatMap(({ tools }) => tools);
  return [...new Map(listed.map((tool) => [tool.name, tool])).values()];
}

export function cursorOf({ asked: { message } }: ObservedCall): unknown {
  return isRecord(message.params) ? message.params.cursor : undefined;
}

/** What the server declared when a client last opened a connection. */
export function capabilitiesOf(log: ObservedLog): unknown {
  const greetings = callsIn(log, ["initialize", "server/discover"]).map(({ answer }) => answer?.message.result);
  return greetings.findLast(isRecord)?.capabilities;
}

/** The backend did not do what the request asked for, or did not get to say that it had. */
export function hasFailed({ outcome }: Request): boolean {
  if (outcome?.kind !== "reply") return false;
  return outcome.fault === undefined ? Number(outcome.status) >= 400 : outcome.fault !== "bad-utf8";
}

export function violates({ violations }: Request, ...codes: Request["violations"][number]["code"][]): boolean {
  return violations.some(({ code }) => codes.includes(code));
}

/** The first end of the server that nobody asked for. */
export function crashAmong(events: readonly Logged[]): EventOf<"exit"> | undefined {
  return eventsOf(events, "exit").find(({ expected }) => !expected);
}
