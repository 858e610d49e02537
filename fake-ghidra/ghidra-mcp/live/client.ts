import { type IncomingMessage, request as plainRequest } from "node:http";
import { request as tlsRequest } from "node:https";
import { InputError } from "../../../cases/format/io/input-error.ts";
import { MIB } from "../../../cases/format/io/limits.ts";

/** A running plugin. */
export interface LiveAddress {
  /** `http://host:port`, or `unix:PATH`. */
  url: string;
  token?: string | undefined;
}

export interface LiveRequest {
  method: string;
  /** The path and query, already encoded. */
  target: string;
  body?: string | undefined;
  contentType?: string | undefined;
  signal?: AbortSignal;
  mostBytes: number;
}

export interface LiveReply {
  status: number;
  contentType: string;
  text: string;
}

export function liveAddress(flag: string, url: string, token: string | undefined): LiveAddress {
  const address = (checked: string): LiveAddress => ({ url: checked, token: token?.trim() || undefined });
  if (/^unix:./.test(url)) return address(url);
  const parsed = URL.canParse(url) ? new URL(url) : undefined;
  // The text is not repeated, since it may hold a password.
  if (parsed && /^https?:$/.test(parsed.protocol) && parsed.href === `${parsed.origin}/`) return address(parsed.origin);
  throw new InputError(
    `${flag}: give the plugin's address with no path or user, such as http://127.0.0.1:8089 or unix:PATH. ` +
      "A token goes in GHIDRA_MCP_AUTH_TOKEN.",
  );
}

export function socketOf({ url }: LiveAddress): string | undefined {
  return url.startsWith("unix:") ? url.slice("unix:".length) : undefined;
}

/** One exchange on a connection of its own. It never retries and follows no redirect. */
export async function send(address: LiveAddress, request: LiveRequest): Promise<LiveReply> {
  const { method, target, body = "", contentType, signal, mostBytes } = request;
  const socketPath = socketOf(address);
  const headers = {
    ...(address.token && { authorization: `Bearer ${address.token}` }),
    ...(contentType && { "content-type": contentType }),
    // The plugin's socket server reads a chunked body as empty.
    ...((body !== "" || method === "POST") && { "content-length": Buffer.byteLength(body) }),
  };
  const response = await new Promise<IncomingMessage>((resolve, reject) => {
    const open = address.url.startsWith("https:") ? tlsRequest : plainRequest;
    const options = { method, path: target, headers, socketPath, signal, agent: false };
    open(socketPath ? "http://localhost" : address.url, options, resolve)
      .on("error", reject)
      .end(body);
  });
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of response) {
    size += chunk.length;
    if (size > mostBytes) throw new Error(`the reply is larger than the limit of ${mostBytes / MIB} MiB`);
    chunks.push(chunk);
  }
  const text = Buffer.concat(chunks).toString();
  return { status: response.statusCode ?? 0, contentType: response.headers["content-type"] ?? "text/plain", text };
}

export function describeFailure(error: unknown): string {
  const { name, code, message } = error as NodeJS.ErrnoException;
  return name === "AbortError" ? "no reply came in time" : (code ?? message);
}
