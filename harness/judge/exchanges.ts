import { isRecord } from "../../cases/format/io/json.ts";
import { type EventOf, eventsOf, type Logged } from "../../cases/format/log.ts";
import { withPage } from "../../cases/format/mcp.ts";
import type { ListedTool } from "../../cases/format/tool-map.ts";

/** A client's JSON-RPC request and what became of it. */
export interface Exchange {
  request: EventOf<"mcp">;
  response?: EventOf<"mcp">;
  /** The tools that its connection knew of. For a tools/list, up to and including this page. */
  tools: ListedTool[];
}

export interface Exchanges {
  /** By the line of the request. */
  byLine: Map<number, Exchange>;
  /** The lines of responses that answer no open request. */
  unasked: Set<number>;
  /** What the server did by itself in the whole session, which may have been before a case began. */
  unprompted: EventOf<"mcp" | "dial">[];
}

export function pairExchanges(events: readonly Logged[]): Exchanges {
  const byLine = new Map<number, Exchange>();
  const unasked = new Set<number>();
  const open = new Map<string, Exchange>();
  const listings = new Map<string, ListedTool[]>();

  for (const event of eventsOf(events, "mcp")) {
    const { id, method, result } = event.message;
    if (id === undefined || id === null) continue;
    const connection = `${event.process} ${event.connection}`;
    const key = `${connection} ${JSON.stringify(id)}`;
    if (event.from === "client" && method !== undefined) {
      const exchange = { request: event, tools: listings.get(connection) ?? [] };
      byLine.set(event.seq, exchange);
      open.set(key, exchange);
    } else if (event.from === "server" && method === undefined) {
      const exchange = open.get(key);
      open.delete(key);
      if (!exchange) {
        unasked.add(event.seq);
        continue;
      }
      exchange.response = event;
      if (exchange.request.message.method !== "tools/list") continue;
      exchange.tools = withPage(exchange.tools, cursorOf(exchange), result);
      listings.set(connection, exchange.tools);
    }
  }
  const notifications = eventsOf(events, "mcp").filter(({ from, message }) => from === "server" && !("id" in message));
  return { byLine, unasked, unprompted: [...eventsOf(events, "dial"), ...notifications] };
}

export function cursorOf({ request: { message } }: Exchange): unknown {
  return isRecord(message.params) ? message.params.cursor : undefined;
}

export function calledTool({ request }: Exchange): string {
  const { method = "", params } = request.message;
  if (method !== "tools/call") return method;
  return isRecord(params) ? String(params.name) : "";
}

/** What the server declared when a client last opened a connection. */
export function capabilitiesOf({ byLine }: Exchanges): unknown {
  const { response } =
    [...byLine.values()].findLast(
      (each) =>
        /^(initialize|server\/discover)$/.test(`${each.request.message.method}`) && each.response?.message.result,
    ) ?? {};
  return isRecord(response?.message.result) ? response.message.result.capabilities : undefined;
}
