import type { BackendEvent } from "./backend-events.ts";

export interface JsonRpcMessage {
  jsonrpc: "2.0";
  id?: string | number | null;
  method?: string;
  params?: unknown;
  result?: unknown;
  error?: { code: number; message: string };
}

export interface McpEvent {
  kind: "mcp";
  process: number;
  connection: string;
  from: "client" | "server";
  message: JsonRpcMessage;
}

/** One exchange with the server's HTTP side, up to the response's headers. */
export interface HttpEvent {
  kind: "http";
  process: number;
  connection: string;
  method: string;
  requestHeaders: Record<string, string>;
  /** The id of the JSON-RPC request in the body. */
  rpcId?: string | number | null;
  /** Absent when no response came. */
  status?: number;
  headers: Record<string, string>;
  error?: string;
}

export interface ExitEvent {
  kind: "exit";
  process: number;
  code: number | null;
  signal: string | null;
  /** The harness had asked it to end. */
  expected: boolean;
  error?: string;
}

export interface SetupFailedEvent {
  kind: "setup-failed";
  stage: "start" | "connect";
  reason: string;
}

/** What the runner did, so that the judge can tell which case and step own the traffic. */
export type RunnerEvent =
  | { kind: "begin"; format: 1; session: string }
  | { kind: "backend"; backend: string; state: "up" | "down" }
  | { kind: "case"; id: string }
  | { kind: "step"; index: number }
  | { kind: "deadline"; index: number; seconds: number }
  | { kind: "abandoned"; reason: string }
  | { kind: "case-end"; id: string }
  | SetupFailedEvent
  | { kind: "end" };

/** What crossed the server's MCP side. */
export type TapEvent =
  | { kind: "spawn"; process: number; pid: number | null }
  | McpEvent
  | HttpEvent
  | { kind: "junk"; process: number; connection: string; text: string }
  | { kind: "stdin-closed"; process: number }
  | ExitEvent;

export type LogEvent = RunnerEvent | TapEvent | BackendEvent;

/** An event in a log. `seq` is its line number, and `ms` the time since the log began. */
export type Logged<Event = LogEvent> = Event & { seq: number; ms: number };

export type EventOf<Kind extends LogEvent["kind"]> = Logged<Extract<LogEvent, { kind: Kind }>>;

/** Stands in a line for a field that was too large, and is stored beside the log under its digest. */
export interface StoredField {
  field: string;
  sha256: string;
  bytes: number;
}

export function storedFieldsFolder(logFile: string): string {
  return logFile.replace(/(\.jsonl)?$/, ".blobs");
}

export function eventsOf<Kind extends LogEvent["kind"]>(events: readonly Logged[], kind: Kind): EventOf<Kind>[] {
  return events.filter((event): event is EventOf<Kind> => event.kind === kind);
}
