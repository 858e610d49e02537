import { once } from "node:events";
import { type IncomingMessage, request } from "node:http";
import { text as readText } from "node:stream/consumers";
import { createParser, type EventSourceMessage } from "eventsource-parser";
import { isRecord, parseJson, stringifyExact } from "../../cases/format/io/json.ts";
import { LIMITS, MIB } from "../../cases/format/io/limits.ts";
import type { JsonRpcMessage } from "../../cases/format/log.ts";
import type { ConnectionTap } from "./connection-tap.ts";

export const POST_HEADERS = { "content-type": "application/json", accept: "application/json, text/event-stream" };

/** Room for the field names and comments around an event's data, which are no part of its message. */
const EVENT_FRAMING_BYTES = MIB;

const MAX_REDIRECTS = 5;

/** How long an empty response that stays open is watched for a body. */
const BODY_MS = 500;

interface Exchange {
  method: string;
  headers: Record<string, string>;
  message?: JsonRpcMessage | undefined;
  /** A body that is not a message. */
  text?: string | undefined;
  /** Also log the JSON-RPC error that comes with a status of failure. */
  readsRefusal?: boolean;
  signal: AbortSignal;
}

export function bearerHeader(token: string | undefined): Record<string, string> {
  return token === undefined ? {} : { authorization: `Bearer ${token}` };
}

/** Sends one request to the server's HTTP side and logs how it was answered. Undefined if it was not. */
export async function exchange(
  url: URL,
  outline: Exchange,
  tap: ConnectionTap,
  redirects = 0,
): Promise<IncomingMessage | undefined> {
  const { method, headers, message, text, readsRefusal, signal } = outline;
  const carried = message?.method && (message.id === undefined ? { notice: message.method } : { rpcId: message.id });
  const sent = { method, requestHeaders: headers, ...carried };
  try {
    // With a connection for each request, none is reused just as the server closes it.
    const outgoing = request(url, { method, headers, agent: false });
    const abort = (): void => void outgoing.destroy();
    signal.addEventListener("abort", abort);
    outgoing.on("error", () => {}).on("close", () => signal.removeEventListener("abort", abort));
    const [response] = (await once(outgoing.end(message ? stringifyExact(message) : text), "response")) as [
      IncomingMessage,
    ];
    const received = Object.entries(response.headers).map(([name, value]) => [name, String(value)]);
    const { statusCode: status = 0 } = response.on("error", () => {});
    // Frameworks send /mcp on to /mcp/. No request follows a redirect to another origin.
    const moved = (status === 307 || status === 308) && new URL(response.headers.location ?? "", url);
    if (moved && moved.origin === url.origin && redirects < MAX_REDIRECTS) {
      response.resume();
      return await exchange(moved, outline, tap, redirects + 1);
    }
    // The client takes the status for the end of its request, so the error has to be logged in the same turn.
    const refusal = readsRefusal && status >= 400 && (await jsonBody(response, tap));
    const hasBody = "notice" in sent && status === 202 && (await hasUnannouncedBody(response));
    tap.http({ ...sent, status, headers: Object.fromEntries(received), ...(hasBody && { hasBody }) });
    if (refusal) {
      // A transport that refuses a request unread gives its error no id, or one of its own.
      const reply = parseJson(refusal);
      if (isRecord(reply) && reply.id === message?.id) tap.messageOrFrame("server", refusal);
      else tap.frame("server", refusal);
    }
    return response;
  } catch (error) {
    if (!signal.aborted) tap.http({ ...sent, headers: {}, error: (error as Error).message });
    return undefined;
  }
}

/** A chunked response may be empty too, so only its bytes tell. */
function hasUnannouncedBody(response: IncomingMessage): Promise<boolean> | boolean {
  if (response.headers["content-length"] !== undefined) return false;
  return new Promise((resolve) => {
    setTimeout(resolve, BODY_MS, false).unref();
    response.once("data", () => resolve(true)).once("close", () => resolve(false));
  });
}

/** Undefined for another type of body, such as a stream that has no end, and for one that is cut or too large. */
export async function jsonBody(response: IncomingMessage, tap: ConnectionTap): Promise<string | undefined> {
  if (!response.headers["content-type"]?.toLowerCase().startsWith("application/json")) return undefined;
  let bytes = 0;
  response.on("data", ({ length }: Buffer) => {
    bytes += length;
    if (bytes > LIMITS.messageBytes) response.destroy();
  });
  const body = await readText(response).catch(() => undefined);
  if (bytes <= LIMITS.messageBytes) return body;
  tap.overflow();
  return undefined;
}

/** How far a response got, which is what a client needs to resume it. */
interface Reached {
  isStream: boolean;
  lastEventId?: string;
  retryMs?: number;
}

/** Logs the JSON-RPC messages in a response, whether it is one JSON document or a stream of events, until it ends. */
export function tapResponse(
  response: IncomingMessage,
  tap: ConnectionTap,
  onOtherEvent: (event: EventSourceMessage) => void = () => {},
): Promise<Reached> {
  const type = response.statusCode === 200 ? (response.headers["content-type"] ?? "").toLowerCase() : "";
  const isStream = type.startsWith("text/event-stream");
  let document = "";
  let pendingBytes = 0;
  const reached: Reached = { isStream };
  const parser = createParser({
    onRetry(ms) {
      reached.retryMs = ms;
    },
    onEvent(event) {
      if (event.id !== undefined) reached.lastEventId = event.id;
      pendingBytes = 0;
      if (Buffer.byteLength(event.data) > LIMITS.messageBytes) tap.overflow();
      else if ((event.event ?? "message") === "message") tap.text("server", event.data);
      else onOtherEvent(event);
    },
  });
  const decoder = new TextDecoder();
  response.on("data", (chunk: Buffer) => {
    const text = decoder.decode(chunk, { stream: true });
    pendingBytes += chunk.length;
    if (pendingBytes > LIMITS.messageBytes + (isStream ? EVENT_FRAMING_BYTES : 0)) {
      tap.overflow();
      response.destroy();
    } else if (isStream) parser.feed(text);
    else document += text;
  });
  response.on("end", () => {
    if (type.startsWith("application/json") && pendingBytes <= LIMITS.messageBytes) tap.text("server", document);
  });
  return new Promise((resolve) => (response.closed ? resolve(reached) : response.on("close", () => resolve(reached))));
}
