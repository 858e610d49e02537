import type { BackendRules } from "../../cases/format/backend.ts";
import type { Case } from "../../cases/format/case.ts";
import type { Operation } from "../../cases/format/contract.ts";
import type { EventOf, Logged } from "../../cases/format/log.ts";
import type { Step } from "../../cases/format/step.ts";
import type { Target } from "../../cases/format/target.ts";
import { conventionalName, pinFor } from "../../cases/format/tool-map.ts";
import type { Transport } from "../../cases/format/vocabulary.ts";
import type { Exchange, Exchanges } from "./exchanges.ts";
import { resultOfStep } from "./step-result.ts";
import type { Timeline } from "./timeline.ts";
import type { ToolResult } from "./tool-result.ts";

export type Request = EventOf<"request">;

/** All that the checks know about one case. */
export interface CaseContext {
  testCase: Case;
  target: Target;
  backend: BackendRules;
  /** The routes of every backend, with their parameters on that backend's profile. */
  routes: Operation[];
  /** The routes in the schema of the first backend. */
  served: Operation[];
  /** Those of each backend, whose schemas may differ on one route. */
  servedBy?: ReadonlyMap<string, Operation[]>;
  transport?: Transport;
  timeline: Timeline;
  exchanges: Exchanges;
}

export function exchangesIn({ exchanges }: CaseContext, events: readonly Logged[], method: string): Exchange[] {
  return events.flatMap(({ seq }) => {
    const exchange = exchanges.byLine.get(seq);
    return exchange?.request.message.method === method ? [exchange] : [];
  });
}

/** What a step asked. On a WebSocket a call goes out under its own name, and 2026-07-28 has another ping. */
export function exchangesOf(context: CaseContext, { call, rpc }: Step, index: number): Exchange[] {
  const methods =
    rpc === undefined ? ["tools/call", call ?? ""] : [...(rpc === "ping" ? ["server/discover"] : []), rpc];
  return [...new Set(methods)].flatMap((method) => exchangesIn(context, context.timeline.steps[index] ?? [], method));
}

export interface Answer {
  exchange: Exchange;
  result: ToolResult;
}

export function answerTo({ target }: CaseContext, step: Step, exchange: Exchange): Answer | undefined {
  const { request, response } = exchange;
  if (!response) return undefined;
  return {
    exchange,
    result: resultOfStep(target, step, { method: request.message.method, response: response.message }),
  };
}

export function answersIn(context: CaseContext, step: Step, index: number): Answer[] {
  return exchangesOf(context, step, index).flatMap((exchange) => answerTo(context, step, exchange) ?? []);
}

/** How a request ended: the backend's reply, or the server's hang-up. */
export function outcomeOf({ timeline }: CaseContext, request: Request): EventOf<"reply" | "hangup"> | undefined {
  return timeline.events.find(
    (event): event is EventOf<"reply" | "hangup"> =>
      (event.kind === "reply" || event.kind === "hangup") &&
      event.seq > request.seq &&
      event.backend === request.backend &&
      event.request === request.request,
  );
}

/** The name under which findings about a route are reported. */
export function toolOf({ target }: Pick<CaseContext, "target">, route: string): string {
  return pinFor(target, route)?.tool ?? conventionalName(route);
}

/** A read that the target may send at any time, to find and watch the plugin. */
export function isHousekeeping(target: Target, { route, effect, violations }: Request): boolean {
  const isMissingHere = violations.some(({ code }) => code === "unknown-route" || code === "wrong-profile");
  return (
    (target.housekeeping ?? []).includes(route) && (effect === "read" || isMissingHere || target.backend === "http")
  );
}
