// Asks a running plugin for the replies to the reads of its contract.

import { once } from "node:events";
import { connect } from "node:net";
import {
  type Operation,
  type Param,
  type Recording,
  TEXT_BODY,
  urlPathOf,
  type Wire,
} from "../../cases/format/contract.ts";
import { isRecord, parseJson } from "../../cases/format/io/json.ts";
import { LIMITS } from "../../cases/format/io/limits.ts";
import { framed, unframer } from "../carriers/frames.ts";
import { describeFailure, type LiveAddress, type LiveReply, send, socketOf } from "../ghidra-mcp/live/client.ts";
import { maskReply } from "../ghidra-mcp/live/mask.ts";
import { callOf } from "../rpc.ts";
import { MEDIA_TYPES } from "./document.ts";

type Values = Record<string, unknown>;

export interface LivePlugin {
  address: LiveAddress;
  wire: Wire;
  seconds: number;
}

/** A contract has to hold the replies of all its reads. */
const MOST_BYTES = LIMITS.contractBytes / 4;
const READS_AS_FAILURE = /^\W*(error|invalid|failed|no program|not found|.{0,60}\b(not found|is required)\W*$)/i;

/**
 * The plugin's reply to each operation that surely only reads, or why there is none. Those that need no argument go
 * first, and show a function to ask the others about. `usual` are the values that a bridge sends by itself.
 */
export async function recordReads(
  plugin: LivePlugin,
  routes: Operation[],
  usual: (route: Operation) => Values = () => ({}),
): Promise<Map<string, Recording | string>> {
  const needed = ({ params }: Operation): Param[] => params.filter(({ required }) => required);
  const reads = routes
    .filter(({ effect, effect_unsure }) => effect === "read" && !effect_unsure)
    .sort((a, b) => needed(a).length - needed(b).length);
  const replies = new Map<string, Recording | string>();
  let known: { name?: string; address?: string } = {};
  let bytes = 0;
  for (const route of reads) {
    const values = needed(route).map((param) => [param.name, valueFor(param, known)]);
    const reply = await ask(plugin, route, { ...Object.fromEntries(values), ...usual(route) });
    const size = typeof reply === "string" ? 0 : reply.response.length;
    replies.set(route.path, bytes + size > MOST_BYTES ? "the contract has reached its size limit" : reply);
    if (bytes + size <= MOST_BYTES) bytes += size;
    if (typeof reply !== "string" && /function|method/i.test(route.path))
      known = { ...functionIn(reply.response), ...known };
  }
  return replies;
}

/** One request. A reply that tells of a failure is of no use as an example, so it comes back as the reason. */
export async function ask(plugin: LivePlugin, route: Operation, values: Values): Promise<Recording | string> {
  const reply = await exchange(plugin, route, values).catch(describeFailure);
  if (typeof reply === "string") return reply;
  const { status, contentType, text } = reply;
  const json = parseJson(text);
  const hasFailed = isRecord(json) ? Boolean(json.error) || json.success === false : READS_AS_FAILURE.test(text);
  if (status >= 300 || hasFailed) return status >= 300 ? `it answered ${status}` : "it answered with an error";
  const response = maskReply(text, plugin.address.token ? [plugin.address.token] : []);
  return { path: route.path, arguments: {}, status, contentType, response, error: false };
}

async function exchange({ address, wire, seconds }: LivePlugin, route: Operation, values: Values): Promise<LiveReply> {
  const { carrier = "http", rpc } = wire;
  const limits = { signal: AbortSignal.timeout(seconds * 1000), mostBytes: MOST_BYTES };
  if (!rpc || route.method !== "POST") return send(address, { ...requestFor(route, values), ...limits });
  const call = callOf(rpc, (route.template ?? route.path).slice(1), values);
  const posted = { method: "POST", target: rpc.path ?? "/", body: call, contentType: MEDIA_TYPES.json, ...limits };
  const reply =
    carrier === "http" || carrier === "any"
      ? await send(address, posted)
      : { status: 200, text: await message(address, carrier, call, limits.signal) };
  const envelope = parseJson(reply.text);
  const result = isRecord(envelope) && rpc.result && !envelope.error ? envelope[rpc.result] : envelope;
  const isText = typeof result === "string" || result === undefined;
  const text = isText ? (result ?? reply.text) : JSON.stringify(result);
  return { status: reply.status, contentType: MEDIA_TYPES[isText ? "text" : "json"], text };
}

async function message(
  address: LiveAddress,
  carrier: Exclude<Wire["carrier"], "http" | "any" | undefined>,
  call: string,
  signal: AbortSignal,
): Promise<string> {
  const path = socketOf(address);
  if (carrier === "websocket") {
    const { WebSocket } = await import("ws");
    const peer = new WebSocket(path ? `ws+unix:${path}` : address.url.replace("http", "ws"));
    peer.on("open", () => peer.send(call));
    return String(
      await once(peer, "message", { signal })
        .then(([data]) => data)
        .finally(() => peer.terminate()),
    );
  }
  const { hostname: host, port } = path ? { hostname: "", port: "" } : new URL(address.url);
  const socket = path ? connect(path) : connect(Number(port), host);
  socket.on(
    "data",
    unframer(carrier, (frame) => socket.emit("frame", frame)),
  );
  socket.write(framed(Buffer.from(call), carrier));
  return String(
    await once(socket, "frame", { signal })
      .then(([frame]) => frame)
      .finally(() => socket.destroy()),
  );
}

function requestFor(route: Operation, values: Values) {
  const at = (source: Param["source"]): Values =>
    Object.fromEntries(
      route.params.flatMap((param) =>
        param.source === source && param.name in values ? [[param.name, values[param.name]]] : [],
      ),
    );
  const asTexts = (some: Values) =>
    Object.fromEntries(Object.entries(some).map(([name, value]) => [name, String(value)]));
  const query = String(new URLSearchParams(asTexts(at("query"))));
  const target = urlPathOf(route, asTexts(at("path"))) + (query && `?${query}`);
  const { method = "GET", body: kind } = route;
  if (!kind) return { method, target };
  const inBody = at("body");
  const body = {
    json: JSON.stringify(inBody),
    form: String(new URLSearchParams(asTexts(inBody))),
    text: String(inBody[TEXT_BODY] ?? ""),
  }[kind];
  return { method, target, body, contentType: MEDIA_TYPES[kind] };
}

function valueFor(
  { name, type, param_type, default: usual, schema }: Param,
  known: { name?: string; address?: string },
): unknown {
  const [choice] = Array.isArray(schema?.enum) ? schema.enum : [];
  if (choice !== undefined) return choice;
  if (type === "integer" || type === "number") return Number(usual ?? (/offset|start/.test(name) ? 0 : 16));
  if (type === "boolean") return false;
  return usual ?? (param_type === "address" || /addr/i.test(name) ? (known.address ?? "0") : (known.name ?? "main"));
}

/** The first name and address in a listing of functions. */
function functionIn(listing: string): { name?: string; address?: string } {
  const [, name] = /"name":\s*"([^"]+)"/.exec(listing) ?? /^([A-Za-z_]\w*)(?= |$)/m.exec(listing) ?? [];
  const [address] = /\b(0x)?\d[\da-f]{5,15}\b/i.exec(listing) ?? [];
  return { ...(name && { name }), ...(address && { address }) };
}
