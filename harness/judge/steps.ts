import { eventsOf, type HttpEvent, type Logged } from "../../cases/format/log.ts";
import { isStateless, STATELESS_VERSION } from "../../cases/format/mcp.ts";
import type { Paging, Step } from "../../cases/format/step.ts";
import { judgeCall, judgeStructure } from "./call.ts";
import { judgeTools } from "./catalog.ts";
import { type Answer, answersIn, type CaseContext, exchangesOf, isHousekeeping, outcomeOf } from "./context.ts";
import { calledTool, cursorOf, type Exchange } from "./exchanges.ts";
import { type Observation, showWhole } from "./finding.ts";
import { judgeHttp } from "./http.ts";
import { judgeInspection } from "./inspection.ts";
import { judgePages } from "./pages.ts";
import { judgeReply, rawReplyIn } from "./reply.ts";
import { judgeResult } from "./tool-result.ts";
import { judgeTraffic } from "./traffic.ts";
import { crashed, judgeNotification, judgeWait } from "./waits.ts";

/** Judges one step that was taken. Whether it finished is read from the traffic too, not just from the runner's word. */
export function* judgeStep(context: CaseContext, step: Step, index: number): Generator<Observation> {
  const { timeline, testCase } = context;
  const events = timeline.steps[index] ?? [];
  const deadlines = eventsOf(timeline.events, "deadline");
  const missed = deadlines.find((deadline) => deadline.index === index);
  const exchange = exchangeOf(context, step, index);
  const http = eventsOf(events, "http").findLast(({ connection }) => connection === "raw");

  const [rejection] = eventsOf(events, "rejected");
  if (rejection) {
    yield {
      check: "sdk.accepts",
      expected: "no error",
      received: rejection.reason,
      events: [exchange?.response, rejection],
    };
    return;
  }
  if (step.inspect) yield* judgeInspection(step.inspect, events);
  if (step.until) {
    yield* judgeWait(context, step, events, missed?.seconds);
  } else if (step.notified) {
    yield* judgeNotification(context, step, events, missed?.seconds);
    yield* judgeTraffic(context, step.expect, events);
    return;
  } else if (step.call && step.background !== undefined && !missed && deadlines.length > 0) {
    // Another step ended the case while this call was under way.
    return;
  } else if (missed || !wasAnswered(step, { exchange, http, events }, testCase.steps.slice(index))) {
    if (crashed(context)) return;
    const refusal = eventsOf(events, "http").findLast(({ status = 500 }) => status >= 300);
    yield {
      check: "rpc.answered",
      tool: exchange?.request.message.method === "tools/call" ? calledTool(exchange) : undefined,
      expected: missed ? `an answer within ${missed.seconds} s` : "an answer",
      received: refusal ? `HTTP ${refusal.status ?? refusal.error}` : "none",
      events: [exchange?.request, refusal, missed],
    };
    return;
  }

  if (step.call && exchange) {
    yield* judgeCall(context, step, exchange, events);
    if (step.pages) yield* judgePaging(context, step, step.pages, answersIn(context, step, index));
    return;
  }
  yield* judgeTraffic(context, step.expect, events);
  // A server that means "no more" by an empty cursor may well refuse it.
  const error = step.rpc && exchange && cursorOf(exchange) !== "" && exchange.response?.message.error;
  const { reply } = step.expect ?? {};
  if (error && !reply) {
    const expected = `a result for ${step.rpc}`;
    yield {
      check: "result.succeeds",
      expected,
      received: showWhole(error),
      events: [exchange.request, exchange.response],
    };
  } else if (step.expect?.tools && exchange) {
    for (const observation of judgeTools(context, step.expect.tools, exchange)) {
      yield { ...observation, events: [exchange.response] };
    }
  }
  const previous = eventsOf(timeline.steps[index - 1] ?? [], "http").at(-1);
  const ofHttp = step.expect?.http && http ? [...judgeHttp(step.expect.http, http, previous)] : [];
  yield* ofHttp;
  // The body of a request that was wrongly accepted or refused only says so again.
  if (reply && ofHttp.length === 0)
    yield* judgeReply(reply, step.rpc ? exchange?.response : rawReplyIn(events), events);
}

/** Why a step, and with it the rest of its case, is about something that MCP lets this server do without. */
export function notOffered(context: CaseContext, step: Step, index: number): string | undefined {
  const http = eventsOf(context.timeline.steps[index] ?? [], "http").findLast(({ connection }) => connection === "raw");
  if (http && step.http?.session === "required" && !("mcp-session-id" in http.requestHeaders)) {
    return "the server gives no session ids, which MCP leaves to it";
  }
  if (http?.status === 405 && step.http?.optional) return `the server takes no ${http.method}, which MCP leaves to it`;
  const isLate = eventsOf(context.timeline.events, "deadline").some((deadline) => deadline.index === index);
  if (step.orSkip && isLate && !crashed(context)) return step.orSkip;
  const exchange = step.sdk && exchangeOf(context, step, index);
  const isNewer = exchange && isStateless(exchange.request.message);
  return isNewer
    ? `the connection is of MCP ${STATELESS_VERSION}, which the SDK's 1.x client does not speak`
    : undefined;
}

/** `judgeCall` has seen only the last page. */
function* judgePaging(context: CaseContext, { expect }: Step, paging: Paging, pages: Answer[]): Generator<Observation> {
  const replies = eventsOf(context.timeline.events, "request")
    .filter((request) => !isHousekeeping(context.target, request))
    .flatMap((request) => outcomeOf(context, request) ?? [])
    .filter((outcome) => outcome.kind === "reply");
  for (const { exchange, result } of pages.slice(0, -1)) {
    const tool = calledTool(exchange);
    const { outputSchema } = exchange.tools.find(({ name }) => name === tool) ?? {};
    for (const breach of judgeStructure(outputSchema, result)) yield { ...breach, tool, events: [exchange.response] };
    if (!expect?.result?.intact || result.flagged) continue;
    const { request, response = request } = exchange;
    const reply = replies.findLast(({ seq }) => seq > request.seq && seq < response.seq);
    for (const loss of judgeResult({ intact: true }, result, reply, context.backend))
      yield { ...loss, tool, events: [reply, response] };
  }
  yield* judgePages(paging, expect?.pages ?? {}, pages);
}

function exchangeOf(context: CaseContext, step: Step, index: number): Exchange | undefined {
  const { steps } = context.testCase;
  const at = step.await === undefined ? index : steps.findIndex(({ background }) => background === step.await);
  return exchangesOf(context, steps[at] ?? step, at).at(-1);
}

function wasAnswered(
  step: Step,
  { exchange, http, events }: { exchange: Exchange | undefined; http: HttpEvent | undefined; events: Logged[] },
  later: Step[],
): boolean {
  if (step.http) return step.http.upgrade || step.http.remote ? http !== undefined : http?.status !== undefined;
  if (step.send !== undefined) return rawReplyIn(events) !== undefined;
  if (!step.call && !step.rpc) return true;
  const wasGivenUp =
    step.background !== undefined && later.some(({ cancel, close }) => close || cancel === step.background);
  return exchange !== undefined && (wasGivenUp || exchange.response !== undefined);
}
