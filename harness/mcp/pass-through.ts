import { once } from "node:events";
import { createServer, type IncomingMessage, request, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { buffer } from "node:stream/consumers";
import type { ConnectionTap } from "./connection-tap.ts";
import { tapResponse } from "./http-exchange.ts";

interface PassThrough {
  address: { url: string };
  close(): void;
}

/**
 * Stands between an agent and an HTTP server, and logs what passes. Bodies are not changed. Of the headers, Host names
 * the server, and Accept-Encoding is left out so that the log can read the answer.
 */
export async function startPassThrough(
  server: URL,
  tapFor: (connection: string) => Promise<ConnectionTap>,
): Promise<PassThrough> {
  const connections = new Map<unknown, string>();
  let opened = 0;

  async function forward(incoming: IncomingMessage, outgoing: ServerResponse): Promise<void> {
    const body = await buffer(incoming);
    const tap = await tapFor(connections.get(incoming.headers["mcp-session-id"]) ?? `agent-${++opened}`);
    const rpcId = tap.text("client", body.toString())?.id;

    const { method = "GET", url: path } = incoming;
    const { "accept-encoding": _, ...headers } = { ...incoming.headers, host: server.host };
    const upstream = request(server, { method, path, headers, agent: false }).on("error", () => outgoing.destroy());
    outgoing.on("close", () => upstream.destroy());
    const [response] = (await once(upstream.end(body), "response")) as [IncomingMessage];
    const { statusCode: status = 502, headers: received } = response;
    tap.http({
      method,
      requestHeaders: asText(headers),
      status,
      headers: asText(received),
      ...(rpcId !== undefined && { rpcId }),
    });
    if (received["mcp-session-id"]) connections.set(received["mcp-session-id"], tap.connection);

    tapResponse(response, tap);
    outgoing.writeHead(status, received).flushHeaders();
    response.on("error", () => outgoing.destroy()).pipe(outgoing);
  }

  const listener = createServer((incoming, outgoing) => forward(incoming, outgoing).catch(() => outgoing.destroy()));
  listener.keepAliveTimeout = 0;
  await once(listener.listen(0, "127.0.0.1"), "listening");
  return {
    address: { url: `http://127.0.0.1:${(listener.address() as AddressInfo).port}${server.pathname}${server.search}` },
    close: () => listener.close().closeAllConnections(),
  };
}

function asText({ authorization: _, ...headers }: IncomingMessage["headers"]): Record<string, string> {
  return Object.fromEntries(Object.entries(headers).map(([name, value]) => [name, String(value)]));
}
