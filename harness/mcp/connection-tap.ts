import { isRecord, parseExact } from "../../cases/format/io/json.ts";
import { LIMITS, MIB, nestsTooDeep } from "../../cases/format/io/limits.ts";
import { LineSplitter } from "../../cases/format/io/lines.ts";
import type { EventOf, HttpEvent, JsonRpcMessage } from "../../cases/format/log.ts";
import type { CallLog } from "./call-log.ts";

const MAX_JUNK_EVENTS = 1000;
const JUNK_CHARS = 2000;

/** The sending half of an MCP connection. What comes back is read from the call log. */
export interface Channel {
  /** `headers` are for HTTP, where a tool may ask for its arguments in them. */
  send(message: JsonRpcMessage, headers?: Record<string, string>): void;
  /** On HTTP at 2026-07-28: cancels a request, by closing its stream. */
  hangUp?(id: number): void;
  /** On HTTP: forgets the session, so that the next `initialize` starts another. */
  forgetSession?(): void;
  /** On HTTP: breaks off every open response, and opens none again. */
  dropStreams?(): void;
  close(): void | Promise<void>;
  /** On a WebSocket: sends a frame as it is. */
  sendText?(text: string): void;
  /** On a WebSocket: resolves when it is open, or to the reason why it never will be. */
  readonly opened?: Promise<string | undefined>;
  /** The id of an HTTP session, once the server has given one. */
  readonly sessionId?: string | undefined;
  /** Resolves when the server can reach the client unasked. */
  listen?(): Promise<void>;
}

/** Records what crosses one MCP connection of one server process. */
export class ConnectionTap {
  readonly log: CallLog;
  readonly #names: { process: number; connection: string };
  #junkEvents = 0;

  constructor(log: CallLog, process: number, connection: string) {
    this.log = log;
    this.#names = { process, connection };
  }

  get process(): number {
    return this.#names.process;
  }

  get connection(): string {
    return this.#names.connection;
  }

  message(from: "client" | "server", message: JsonRpcMessage): void {
    this.log.append({ kind: "mcp", ...this.#names, from, message });
  }

  /** Records text that should be one JSON-RPC message, as that message or as junk. */
  text(from: "client" | "server", text: string): JsonRpcMessage | undefined {
    const message = parseMessage(text);
    if (message && nestsTooDeep(message)) this.#junk(`(a message nested deeper than the limit of ${LIMITS.nesting})`);
    else if (message) this.message(from, message);
    else if (from === "server" && text.trim() !== "") this.#junk(text.slice(0, JUNK_CHARS));
    return message;
  }

  /** Takes the bytes of a stdio stream. */
  lines(from: "client" | "server"): LineSplitter {
    return new LineSplitter(
      (line) => this.text(from, line),
      () => this.overflow(),
    );
  }

  overflow(): void {
    this.#junk(`(a message larger than the limit of ${LIMITS.messageBytes / MIB} MiB)`);
  }

  http(exchange: Omit<HttpEvent, "kind" | "process" | "connection">): void {
    const { authorization: _, ...requestHeaders } = exchange.requestHeaders;
    this.log.append({ kind: "http", ...this.#names, ...exchange, requestHeaders });
  }

  /** For text that does not have to be JSON-RPC. */
  messageOrFrame(from: "client" | "server", text: string): void {
    if (parseMessage(text)) this.text(from, text);
    else this.frame(from, text);
  }

  frame(from: "client" | "server", text: string): void {
    this.log.append({ kind: "frame", ...this.#names, from, text });
  }

  rejected(reason: string): void {
    this.log.append({ kind: "rejected", ...this.#names, reason });
  }

  dial(token: EventOf<"dial">["token"]): void {
    this.log.append({ kind: "dial", ...this.#names, token });
  }

  closed(code: number): void {
    this.log.append({ kind: "closed", ...this.#names, code });
  }

  #junk(text: string): void {
    this.#junkEvents += 1;
    if (this.#junkEvents <= MAX_JUNK_EVENTS) this.log.append({ kind: "junk", ...this.#names, text });
  }
}

function parseMessage(text: string): JsonRpcMessage | undefined {
  // Spares a flood of plain text one exception for each line.
  if (!/^\s*\{/.test(text)) return undefined;
  try {
    const value = parseExact(text);
    return isJsonRpc(value) ? value : undefined;
  } catch {
    return undefined;
  }
}

function isJsonRpc(value: unknown): value is JsonRpcMessage {
  if (!isRecord(value) || value.jsonrpc !== "2.0") return false;
  if ("method" in value) return typeof value.method === "string";
  return "error" in value ? isRecord(value.error) && !("result" in value) : "result" in value && "id" in value;
}
