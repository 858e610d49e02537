import { isDeepStrictEqual } from "node:util";
import { isRecord } from "../../cases/format/io/json.ts";
import { type EventOf, eventsOf } from "../../cases/format/log.ts";
import { fillPlaceholders, keptPiece, NOT_SHOWN, type ScriptedCall } from "../../cases/format/model-script.ts";
import { type ToolCallParams, toolCallFor } from "../../cases/format/tool-call.ts";
import type { ListedTool } from "../../cases/format/tool-map.ts";
import { type CaseContext, exchangesIn } from "./context.ts";
import { calledTool, type Exchange } from "./exchanges.ts";
import { everythingIn, readToolResult } from "./tool-result.ts";

/** One call of the script, and the tools/call that the agent made of it. */
export interface Pairing {
  /** With each kept piece filled in from the result that the server gave. */
  call: ScriptedCall;
  meant: ToolCallParams;
  /** Where the pieces that it passes on come from. The log cannot know the output of the agent's shell. */
  pieces: "none" | "logged" | "unknown";
  exchange: Exchange | undefined;
}

export interface AgentCalls {
  /** Every tool that the server listed. */
  tools: ListedTool[];
  pairings: Pairing[];
  /** What the agent sent beyond the script. */
  extra: Exchange[];
}

export function pairCalls(context: CaseContext, calls: ScriptedCall[]): AgentCalls {
  const { target, routes, timeline } = context;
  const listed = exchangesIn(context, timeline.events, "tools/list").flatMap((listing) => listing.tools);
  const tools = [...new Map(listed.map((tool) => [tool.name, tool])).values()];
  const unpaired = new Set(
    exchangesIn(context, timeline.events, "tools/call").filter((each) => !turnedAway(context, each)),
  );
  const kept = new Map<string, string>();
  // A call that was lost must not be paired with the arrival of another call of the same tool.
  const isUnclaimed = (exchange: Exchange) =>
    !calls.some((call) => isCall(exchange, toolCallFor(call, target, routes, tools)));

  const pairings = calls.map((written): Pairing => {
    const used: string[] = [];
    const call = fillPlaceholders(written, (name) => {
      used.push(name);
      return kept.get(name) ?? NOT_SHOWN;
    });
    const pieces = used.length === 0 ? "none" : used.every((name) => kept.has(name)) ? "logged" : "unknown";
    const meant = toolCallFor(call, target, routes, tools);
    const candidates = [...unpaired].filter((each) => calledTool(each) === meant.name);
    const exchange = candidates.find((each) => isCall(each, meant)) ?? candidates.find(isUnclaimed);
    if (exchange) unpaired.delete(exchange);
    if (exchange?.response) {
      const text = everythingIn(readToolResult(exchange.response.message));
      for (const [name, pattern] of Object.entries(call.keep ?? {})) kept.set(name, keptPiece(pattern, text));
    }
    return { call, meant, pieces, exchange };
  });
  return { tools, pairings, extra: [...unpaired] };
}

export function argumentsOf({ request }: Exchange): Record<string, unknown> {
  const { params } = request.message;
  return isRecord(params) && isRecord(params.arguments) ? params.arguments : {};
}

export function isCall(exchange: Exchange, meant: ToolCallParams): boolean {
  return calledTool(exchange) === meant.name && isDeepStrictEqual(argumentsOf(exchange), meant.arguments);
}

/** The HTTP answer that kept a call from being run, as when its session is unknown. */
export function turnedAway({ timeline }: CaseContext, { request }: Exchange): EventOf<"http"> | undefined {
  const answer = eventsOf(timeline.events, "http").find(
    ({ seq, connection, rpcId }) =>
      seq > request.seq && connection === request.connection && rpcId === request.message.id,
  );
  return (answer?.status ?? 0) >= 300 ? answer : undefined;
}
