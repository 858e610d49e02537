import { setTimeout as sleep } from "node:timers/promises";
import { isRecord } from "../../cases/format/io/json.ts";
import { type JsonRpcMessage, LEFTOVER_CONNECTION } from "../../cases/format/log.ts";
import { INITIALIZE_PARAMS, statelessParams } from "../../cases/format/mcp.ts";
import type { HttpRequest } from "../../cases/format/step.ts";
import type { McpClient } from "../mcp/client.ts";
import { ConnectionTap } from "../mcp/connection-tap.ts";
import { bearerHeader, exchange, jsonBody, POST_HEADERS } from "../mcp/http-exchange.ts";
import { statelessHeaders } from "../mcp/request-headers.ts";
import { dial, hangUp, VACATE_MS } from "../mcp/websocket.ts";
import { REMOTE_ADDRESS } from "../sandbox/sandbox.ts";
import type { Launch } from "./launch.ts";

interface Context {
  url: URL;
  launch: Launch;
  tap: ConnectionTap;
  client: McpClient;
  seconds: number;
}

/** Sends an `http` step as it is written. Says whether the server dealt with it in time. */
export async function sendRawRequest(request: HttpRequest, context: Context): Promise<boolean> {
  const { method = "POST", headers: written = {}, send, session, json, token, query, remote, upgrade } = request;
  const { launch, tap, client, seconds } = context;
  const { sessionId, greeting } = client;
  const message = send && messageFor(send, client);
  const version = (send === "ping" || session) && isRecord(greeting) && greeting.protocolVersion;
  const url = new URL(context.url);
  if (query !== undefined) url.search = query;
  if (remote) url.hostname = REMOTE_ADDRESS;
  const text = json === undefined ? request.text : JSON.stringify(json);
  const headers = {
    ...((send ?? text) !== undefined && POST_HEADERS),
    ...(message && client.isStateless && statelessHeaders(message)),
    ...(typeof version === "string" && { "mcp-protocol-version": version }),
    ...(session && sessionId !== undefined && { "mcp-session-id": sessionId }),
    ...bearerHeader(token === "wrong" ? "not-the-token" : token === "none" ? undefined : launch.bearer),
    ...Object.fromEntries(Object.entries(written).map(([name, value]) => [name.toLowerCase(), launch.expand(value)])),
  };
  const signal = AbortSignal.timeout(Math.ceil(seconds * 1000));

  if (upgrade) {
    const socket = await dial(url, headers, tap, { signal });
    const inTime = !signal.aborted;
    // A server may hold its one slot for a moment after a refusal too.
    await (typeof socket === "string" ? sleep(VACATE_MS) : hangUp(socket));
    return inTime;
  }
  if (text !== undefined) tap.frame("client", text);
  const response = await exchange(url, { method, headers, message, text, signal }, tap);
  const body = response && text !== undefined ? await jsonBody(response, tap) : undefined;
  if (body) tap.frame("server", body);
  response?.destroy();
  const given = response?.headers["mcp-session-id"];
  if (typeof given === "string" && Number(response?.statusCode) >= 400 && !("mcp-session-id" in headers)) {
    await endLeftover(given, context, signal);
  }
  return response !== undefined || (remote === true && !signal.aborted);
}

/** A refusal named a new session. The answer to ending it shows whether the server had kept it. */
async function endLeftover(id: string, { url, launch, tap }: Context, signal: AbortSignal): Promise<void> {
  const headers = { accept: POST_HEADERS.accept, "mcp-session-id": id, ...bearerHeader(launch.bearer) };
  const own = new ConnectionTap(tap.log, tap.process, LEFTOVER_CONNECTION);
  (await exchange(url, { method: "DELETE", headers, signal }, own))?.destroy();
}

/** 2026-07-28 has neither of the two, and one request that stands for both. */
function messageFor(method: "initialize" | "ping", { isStateless }: McpClient): JsonRpcMessage {
  const envelope = { jsonrpc: "2.0", id: "raw" } as const;
  if (isStateless) return { ...envelope, method: "server/discover", params: statelessParams({}) };
  return { ...envelope, method, params: method === "initialize" ? INITIALIZE_PARAMS : {} };
}
