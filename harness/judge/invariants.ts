import type { TrafficExpectation } from "../../cases/format/expectation.ts";
import { groupBy } from "../../cases/format/io/lists.ts";
import type { Logged } from "../../cases/format/log.ts";
import { eventsOf } from "../../cases/format/log.ts";
import type { Step } from "../../cases/format/step.ts";
import { pinOfCall, routeOfCall } from "../../cases/format/tool-map.ts";
import type { Request } from "./context.ts";
import { type CaseContext, exchangesIn, isHousekeeping, toolOf } from "./context.ts";
import { type Observation, showWhole } from "./finding.ts";
import { judgeTransport } from "./http.ts";
import { judgeLeaks, reachedDecoy } from "./leaks.ts";
import { expectedRequests, judgeCount } from "./traffic.ts";
import { LIST_CHANGED } from "./waits.ts";

const FALLBACK = "After a write fails, another change is sent in its place, so Ghidra may make both.";

/** What holds in every case, whatever it expects. `reported` are the log lines that a finding already cites. */
export function* judgeInvariants(context: CaseContext, reported: Set<number>): Generator<Observation> {
  const { events } = context.timeline;
  // What a server prints as it starts would show in every case, so one case stands for all.
  const isStartJudged = !context.backend.isGeneral || context.testCase.id.startsWith("catalog/stdout");
  const ownEvents = isStartJudged
    ? events
    : events.slice(
        events.findIndex(({ kind }) => kind === "case"),
        events.findIndex(({ kind }) => kind === "case-end"),
      );
  for (const junk of eventsOf(ownEvents, "junk")) {
    yield { check: "stdout.json-rpc", expected: "a JSON-RPC message", received: showWhole(junk.text), events: [junk] };
  }
  for (const exit of eventsOf(events, "exit").filter(({ expected }) => !expected)) {
    const received = exit.signal ? `killed by ${exit.signal}` : `exit status ${exit.code}`;
    const lastAsked = eventsOf(events, "mcp").findLast(({ from, seq }) => from === "client" && seq < exit.seq);
    yield { check: "server.survives", expected: "a running server", received, events: [lastAsked, exit] };
  }
  for (const reply of eventsOf(events, "mcp").filter(({ seq }) => context.exchanges.unasked.has(seq))) {
    const received = `another for id ${showWhole(reply.message.id)}`;
    yield { check: "rpc.one-reply", expected: "one reply for each request", received, events: [reply] };
  }
  yield* judgeLeaks(context);
  if (context.transport === "http")
    yield* judgeTransport(events.slice(events.findIndex(({ kind }) => kind === "case")));
  yield* judgeWire(context);
  yield* judgeSurplus(context, reported);
}

function* judgeWire(context: CaseContext): Generator<Observation> {
  for (const request of eventsOf(context.timeline.events, "request")) {
    if (reachedDecoy(context, request)) continue;
    for (const { code, message, parameter } of request.violations) {
      // Asking a server for a route that it may lack is how a bridge finds out which one it is.
      const isProbe = (code === "unknown-route" || code === "wrong-profile") && isHousekeeping(context.target, request);
      if (isProbe) continue;
      const isFallback = context.backend.isGeneral && code === "unknown-route" && followsFailure(context, request);
      yield {
        check: `wire.${code}`,
        message: context.backend.harmOf?.({ code, message, parameter }),
        // A contract may well lack what a bridge reads only to recover.
        ...(isFallback &&
          (request.method === "GET" ? { level: "should" } : { check: "request.once", message: FALLBACK })),
        tool: callerOf(context, request),
        expected: "a request that the contract allows",
        received: message,
        // The request comes first, since the case is judged by it. Lines are sorted where they are shown.
        events: [request, callBefore(context, request)],
      };
    }
  }
}

/** Requests beyond all that the case's steps account for: a late retry, or one that nobody asked for. */
function* judgeSurplus(context: CaseContext, reported: Set<number>): Generator<Observation> {
  const { testCase, target, timeline } = context;
  const requests = eventsOf(timeline.events, "request").filter(
    (request) => request.violations.length === 0 && !isHousekeeping(target, request) && !reachedDecoy(context, request),
  );
  for (const [route, arrived] of groupBy(requests, (request) => request.route)) {
    const bySteps = testCase.steps
      .map((step, index) => Math.max(accountedFor(context, step, index, route), mostExpected(step.expect, route)))
      .reduce((sum, count) => sum + count, 0);
    const allowed = Math.max(bySteps, mostExpected(testCase.expect, route));
    if (arrived.length <= allowed || arrived.every(({ seq }) => reported.has(seq))) continue;

    const level = arrived[0].effect === "read" ? "should" : "must";
    for (const observation of judgeCount(context, { route, times: allowed }, arrived, [])) {
      const isFallback = level === "must" && context.backend.isGeneral && followsFailure(context, arrived[0]);
      if (allowed > 0) yield { ...observation, level };
      else if (isFallback)
        yield { ...observation, check: "request.once", message: FALLBACK, tool: callerOf(context, arrived[0]) };
      else yield { ...observation, level, check: "request.stray" };
    }
  }
}

function followsFailure({ timeline }: CaseContext, request: Request): boolean {
  const step = timeline.steps.find((events) => events.includes(request)) ?? [];
  return eventsOf(step, "reply").some(
    ({ seq, source, fault, status = 500 }) => seq < request.seq && source === "scripted" && (fault || status >= 300),
  );
}

/** The call that led to a request, unless calls overlap. */
function callBefore({ testCase, timeline }: CaseContext, request: Request): Logged | undefined {
  if (testCase.steps.some(({ background }) => background !== undefined)) return undefined;
  return eventsOf(timeline.steps.find((events) => events.includes(request)) ?? [], "mcp").findLast(
    ({ seq, message }) => seq < request.seq && message.method === "tools/call",
  );
}

/** Several tools may share a route, and a wrong path has no tool, so the step's own call names it. */
function callerOf(context: CaseContext, request: Request): string {
  const step = context.testCase.steps[context.timeline.steps.findIndex((events) => events.includes(request))];
  return (context.backend.isGeneral && step && pinOfCall(context.target, step)?.tool) || toolOf(context, request.route);
}

/** A call accounts for one request on its route, unless it was refused: then none may follow later. */
function accountedFor(context: CaseContext, step: Step, index: number, route: string): number {
  const events = context.timeline.steps[index] ?? [];
  const others = (pinOfCall(context.target, step)?.also ?? []).filter((other) => other === route).length;
  if (routeOfCall(context.target, step, context.routes) !== route) return others;
  if (others > 0) return others + 1;
  if (step.pages) return exchangesIn(context, events, "tools/call").length;
  const mayBeRefused = step.expect?.orRefused || step.expect?.never?.includes(route);
  if (!mayBeRefused || step.background !== undefined) return 1;
  return Number(eventsOf(events, "request").some((request) => request.route === route));
}

function mostExpected(expectation: TrafficExpectation | undefined, route: string): number {
  const byCount = expectedRequests(expectation)
    .filter((expected) => expected.route === route)
    .reduce((sum, { ifAny, atMost, times = 1 }) => sum + (ifAny ? Number.POSITIVE_INFINITY : (atMost ?? times)), 0);
  return Math.max(byCount, expectation?.order?.filter((listed) => listed === route).length ?? 0);
}

export function* judgeAnnouncements({ testCase, timeline }: CaseContext): Generator<Observation> {
  const most = testCase.expect?.listChanged;
  const announcements = eventsOf(timeline.steps.flat(), "mcp").filter(({ message }) => message.method === LIST_CHANGED);
  for (const events of groupBy(announcements, ({ connection }) => connection).values()) {
    if (most === undefined || events.length <= most) continue;
    yield { check: "list-changed.needed", expected: `at most ${most}`, received: `${events.length}`, events };
  }
}

export function* judgeDial({ testCase, exchanges }: CaseContext): Generator<Observation> {
  const dial = eventsOf(exchanges.unprompted, "dial").at(-1);
  if (!testCase.expect?.dialsWithToken || dial?.token === "valid") return;
  const received = dial?.token === "invalid" ? "another token" : "none";
  yield { check: "dial.token", expected: "Authorization: Bearer, with the token", received, events: [dial] };
}
