import type { Operation } from "../../../cases/format/contract.ts";
import { isRecord } from "../../../cases/format/io/json.ts";
import { MIB } from "../../../cases/format/io/limits.ts";
import { parseStructure } from "../../json-text.ts";
import { DRY_RUN } from "../rules/arguments.ts";
import { describeFailure, type LiveAddress, type LiveReply, type LiveRequest, send } from "./client.ts";

const MAX_REPLY_BYTES = 4 * MIB;

export type Arguments = Record<string, unknown>;

export interface ReadRequest {
  method: string;
  path: string;
  query: Record<string, string>;
  body: Arguments | null;
}

/** Puts each argument where its route reads it, and leaves out those that the route does not have. */
export function requestFor({ method = "GET", path, params }: Operation, args: Arguments): ReadRequest {
  const placed = (place: string) =>
    params.flatMap(({ name, source }) => (source === place && args[name] !== undefined ? [[name, args[name]]] : []));
  const asText = (value: unknown): string => (typeof value === "string" ? value : JSON.stringify(value));
  return {
    method,
    path,
    query: Object.fromEntries(placed("query").map(([name, value]) => [name, asText(value)])),
    body: method === "POST" ? Object.fromEntries(placed("body")) : null,
  };
}

export function wireFormOf({ method, path, query, body }: ReadRequest): Omit<LiveRequest, "mostBytes"> {
  return {
    method,
    target: `${path}?${new URLSearchParams(query)}`.replace(/\?$/, ""),
    ...(body && { body: JSON.stringify(body), contentType: "application/json" }),
  };
}

/** The plugin answers 200 to a call that failed, and says so in the body. */
export function errorIn({ status, text }: Pick<LiveReply, "status" | "text">): string | undefined {
  const json = parseStructure(text);
  if (isRecord(json) && json.error) return String(json.error);
  const isRejected =
    isRecord(json) && (json.success === false || json.status === "error" || json.status === "rejected");
  if (isRecord(json) ? isRejected : /^\s*(error|failed)\b/i.test(text)) return text;
  return status === 200 ? undefined : `status ${status}`;
}

/** Sends the harness's own reads to a live plugin, past the server under test. */
export class Reader {
  /** The routes of its schema that are known to change nothing. */
  readonly reads: Operation[];
  readonly address: LiveAddress;
  readonly #routes: Operation[];
  readonly #seconds: number;

  constructor(address: LiveAddress, routes: Operation[], seconds: number) {
    this.address = address;
    this.reads = routes.filter(({ effect }) => effect === "read");
    this.#routes = routes;
    this.#seconds = seconds;
  }

  /** The reply, or why none came. */
  async send(request: ReadRequest): Promise<LiveReply | string> {
    // The plugin runs the longest route that a path starts with, under any method.
    const [run] = this.#routes
      .filter(({ path }) => request.path.startsWith(path))
      .sort((a, b) => b.path.length - a.path.length);
    if ((run && run.effect !== "read") || DRY_RUN.name in request.query) return "it is no plain read, and was not sent";
    const signal = AbortSignal.timeout(Math.ceil(this.#seconds * 1000));
    return send(this.address, { ...wireFormOf(request), signal, mostBytes: MAX_REPLY_BYTES }).catch(describeFailure);
  }

  /** Undefined if the plugin has no such read. */
  async read(path: string, args: Arguments): Promise<{ text: string; json?: unknown; error?: string } | undefined> {
    const route = this.reads.find((each) => each.path === path);
    if (!route) return undefined;
    const reply = await this.send(requestFor(route, args));
    if (typeof reply === "string") return { text: "", error: reply };
    const error = errorIn(reply);
    return { text: reply.text, ...(error === undefined ? { json: parseStructure(reply.text) } : { error }) };
  }
}
