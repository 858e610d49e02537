import { setMaxListeners } from "node:events";
import type { IncomingMessage } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import { isRecord } from "../../cases/format/io/json.ts";
import type { JsonRpcMessage } from "../../cases/format/log.ts";
import { isStateless } from "../../cases/format/mcp.ts";
import type { Channel, ConnectionTap } from "./connection-tap.ts";
import { exchange, POST_HEADERS, tapResponse } from "./http-exchange.ts";
import { statelessHeaders } from "./request-headers.ts";

/** How long to wait before a stream is opened again, where the server does not say. */
const RECONNECT_MS = 1000;

/** MCP's streamable HTTP transport, with a session or, for a request of 2026-07-28, without. */
export function streamableChannel(url: URL, given: Record<string, string>, tap: ConnectionTap): Channel {
  let life = lifetime();
  let session: Record<string, string> = {};
  const unanswered = new Set<unknown>();
  const streams = new Map<unknown, AbortController>();
  const unsubscribe = tap.log.subscribe((event) => {
    if (event.kind !== "mcp" || event.connection !== tap.connection || event.message.method !== undefined) return;
    const { id, result } = event.message;
    if (event.from === "server") unanswered.delete(id);
    const version = isRecord(result) && result.protocolVersion;
    if (typeof version === "string") session["mcp-protocol-version"] ??= version;
  });

  const request = async (method: string, headers: Record<string, string>, message?: JsonRpcMessage) => {
    const readsRefusal = message?.method === "initialize";
    const sent = { method, headers: { ...given, ...headers, ...session }, message, readsRefusal, signal: life.signal };
    const response = await exchange(url, sent, tap);
    const id = response?.headers["mcp-session-id"];
    if (typeof id === "string" && message?.method === "initialize") session["mcp-session-id"] = id;
    return response;
  };
  const openStream = (lastEventId?: string) =>
    request("GET", { accept: "text/event-stream", ...(lastEventId && { "last-event-id": lastEventId }) });

  /** A server may close a stream at any time, and the client then asks for the rest. */
  const follow = async (first: IncomingMessage | undefined, goesOn: (lastEventId?: string) => boolean) => {
    const { signal } = life;
    let place: { lastEventId?: string; retryMs?: number } = {};
    for (let response = first; response; response = await openStream(place.lastEventId)) {
      const { isStream, ...reached } = await tapResponse(response, tap);
      place = { ...place, ...reached };
      if (!isStream || !goesOn(place.lastEventId)) return;
      await sleep(place.retryMs ?? RECONNECT_MS, undefined, { signal }).catch(() => {});
      if (signal.aborted) return;
    }
  };

  const sendStateless = async (message: JsonRpcMessage, extra: Record<string, string>): Promise<void> => {
    const own = new AbortController();
    streams.set(message.id, own);
    const headers = { ...given, ...POST_HEADERS, ...statelessHeaders(message), ...extra };
    const response = await exchange(
      url,
      { method: "POST", headers, message, readsRefusal: true, signal: own.signal },
      tap,
    );
    if (response) await tapResponse(response, tap);
    streams.delete(message.id);
  };

  // A server may keep a request's headers back until it has the result, so only notifications are waited for.
  let notificationsSent = Promise.resolve();
  return {
    send(message, headers = {}) {
      tap.message("client", message);
      if (isStateless(message)) return void sendStateless(message, headers);
      const { id, method } = message;
      if (id !== undefined && method !== undefined) unanswered.add(id);
      const sent = notificationsSent.then(async () => {
        const isResumable = (lastEventId?: string): boolean => Boolean(lastEventId) && unanswered.has(id);
        void follow(await request("POST", POST_HEADERS, message), isResumable);
      });
      if (id === undefined) notificationsSent = sent;
    },
    listen: () =>
      notificationsSent.then(async () => {
        const opened = session;
        void follow(await openStream(), () => session === opened);
      }),
    hangUp: (id) => streams.get(id)?.abort(),
    dropStreams() {
      life.close();
      life = lifetime();
    },
    forgetSession() {
      session = {};
    },
    get sessionId() {
      return session["mcp-session-id"];
    },
    close() {
      unsubscribe();
      life.close();
      for (const stream of streams.values()) stream.abort();
    },
  };
}

/** The older transport: one event stream for everything that the server says, whose first event says where to post. */
export function sseChannel(url: URL, given: Record<string, string>, tap: ConnectionTap): Channel {
  const { signal, close } = lifetime();
  let endpoint = new Promise<URL>((resolve) => {
    const headers = { ...given, accept: "text/event-stream" };
    void exchange(url, { method: "GET", headers, signal }, tap).then((response) => {
      if (!response) return;
      void tapResponse(response, tap, ({ event, data }) => {
        if (event === "endpoint" && URL.canParse(data, url.href)) resolve(new URL(data, url));
      });
    });
  });
  return {
    send(message) {
      tap.message("client", message);
      endpoint = endpoint.then(async (to) => {
        (
          await exchange(to, { method: "POST", headers: { ...given, ...POST_HEADERS }, message, signal }, tap)
        )?.resume();
        return to;
      });
    },
    close,
  };
}

function lifetime(): { signal: AbortSignal; close(): void } {
  const controller = new AbortController();
  setMaxListeners(0, controller.signal);
  return { signal: controller.signal, close: () => controller.abort() };
}
