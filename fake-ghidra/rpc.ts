// Calls that name their operation in a field, as JSON-RPC does. Each is read as a POST of its parameters to /NAME.

import type { Operation, Rpc } from "../cases/format/contract.ts";
import { isRecord, parseJson } from "../cases/format/io/json.ts";
import { nestsTooDeep } from "../cases/format/io/limits.ts";
import {
  type Answer,
  BODY_FAULTS,
  type Codec,
  type Inspection,
  type RequestBody,
  type RequestHead,
  unreadable,
} from "./codec.ts";

type Message = Record<string, unknown>;

/** The names that plugins give the parts of a call, the likeliest first. */
const FIELDS = {
  method: ["method", "command", "cmd", "action", "op", "operation", "tool", "type", "function", "name"],
  params: ["params", "args", "arguments", "parameters", "payload", "data"],
  id: ["id", "request_id", "requestId", "seq"],
};

/** Undefined for a message that names no operation. */
export function guessRpc(message: Message): Rpc | undefined {
  const method = FIELDS.method.find((field) => typeof message[field] === "string");
  const params = FIELDS.params.find((field) => typeof message[field] === "object");
  const id = FIELDS.id.find((field) => message[field] !== undefined);
  return method === undefined ? undefined : { method, ...(params && { params }), ...(id && { id, result: "result" }) };
}

/** A call as a client would send it. */
export function callOf({ method, params, id }: Rpc, name: string, values: Message): string {
  return JSON.stringify({
    ...(id && { jsonrpc: "2.0", [id]: "1" }),
    [method]: name,
    ...(params ? { [params]: values } : values),
  });
}

export class RpcCodec implements Codec {
  readonly #inner: Codec;
  readonly #rpc: Rpc | undefined;

  /** Without `rpc`, a message is logged whole and answered by a guess, so that its fields can be learned. */
  constructor(inner: Codec, rpc: Rpc | undefined) {
    this.#inner = inner;
    this.#rpc = rpc;
  }

  inspect(head: RequestHead, body: RequestBody): Inspection {
    const [path, query] = head.url.split("?");
    if (!head.carrier && (head.method !== "POST" || path !== this.#rpc?.path)) return this.#inner.inspect(head, body);
    const message = typeof body === "string" ? undefined : parseJson(body.text);
    const rpc = this.#rpc ?? (isRecord(message) ? guessRpc(message) : undefined);
    const enclose = (answer: Answer): string => envelopeOf(answer, isRecord(message) ? message : {}, rpc, head);
    if (!isRecord(message) || nestsTooDeep(message) || typeof message[rpc?.method ?? ""] !== "string" || !rpc) {
      const flaw =
        (typeof body === "string" && body !== "unread" && BODY_FAULTS[body]) ||
        `is no JSON object with a ${rpc?.method ?? "method"}`;
      return { ...unreadable(path ?? "", `The message ${flaw}.`), enclose };
    }
    const { jsonrpc: _, [rpc.id ?? ""]: _id, [rpc.method]: name, [rpc.params ?? ""]: given, ...beside } = message;
    const url = this.#rpc
      ? `/${encodeURI(String(name)).replace(/[?#]/g, encodeURIComponent)}${query ? `?${query}` : ""}`
      : "";
    const text = JSON.stringify(this.#rpc ? { ...beside, ...Object(given) } : message);
    const headers = { ...head.headers, "content-type": "application/json" };
    return {
      url,
      ...this.#inner.inspect({ method: "POST", url, headers }, { text: text === "{}" ? "" : text }),
      enclose,
    };
  }

  routeToRun(inspection: Inspection): Operation | undefined {
    return this.#inner.routeToRun(inspection);
  }

  turnAway(inspection: Inspection): Answer {
    return this.#inner.turnAway(inspection);
  }

  hangsUpOn(inspection: Inspection): boolean {
    return this.#inner.hangsUpOn(inspection);
  }

  ordinaryAnswer(route: Operation, inspection: Inspection): Answer {
    return this.#inner.ordinaryAnswer(route, inspection);
  }
}

function envelopeOf({ status, text }: Answer, call: Message, rpc: Rpc | undefined, { carrier }: RequestHead): string {
  // HTTP has a status of its own to fail with, and needs no envelope where no id comes back.
  if (!carrier && (status >= 400 || !(rpc?.id ?? rpc?.result))) return text;
  const json = parseJson(text);
  const { jsonrpc } = call;
  const echo = { jsonrpc, ...(rpc?.id && { [rpc.id]: call[rpc.id] }) };
  const failure = (isRecord(json) && json.error) || (status >= 400 && text);
  if (failure) {
    const message = typeof failure === "string" ? failure : JSON.stringify(failure);
    // Outside JSON-RPC, each plugin has its own way to say so.
    const error = jsonrpc
      ? { error: { code: status === 404 ? -32601 : -32000, message } }
      : { ok: false, success: false, status: "error", error: message, message };
    return JSON.stringify({ ...echo, ...error });
  }
  // Joined as text, since parsing would round a 64-bit number.
  const value = json === undefined ? JSON.stringify(text) : text.replace(/[\r\n]/g, " ").trim();
  const members = (whole: string): string => whole.slice(1, -1).trim();
  if (!rpc?.result && !isRecord(json)) return value;
  const before = JSON.stringify({ ...echo, ...(rpc?.result && !jsonrpc && { ok: true, success: true, status: "ok" }) });
  const own = rpc?.result ? `${JSON.stringify(rpc.result)}:${value}` : members(value);
  return `{${[members(before), own].filter(Boolean).join(",")}}`;
}
