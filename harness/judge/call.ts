import { eventsOf, type Logged } from "../../cases/format/log.ts";
import type { Step } from "../../cases/format/step.ts";
import { pinOfCall, routeOfCall } from "../../cases/format/tool-map.ts";
import { judgeForwarding } from "./arguments.ts";
import { judgeContent } from "./content.ts";
import { answerTo, type CaseContext, isHousekeeping, outcomeOf, type Request } from "./context.ts";
import { calledTool, type Exchange } from "./exchanges.ts";
import { type Observation, show, showWhole } from "./finding.ts";
import { compileSchema, schemaBreach } from "./json-schema.ts";
import { judgeOperationsOf } from "./offers.ts";
import { jsonOf, judgeResult, looksFailed, type ToolResult } from "./tool-result.ts";
import { expectedRequests, judgeCount, judgeTraffic, wasRefused } from "./traffic.ts";

/** Judges a tool call by what reached the plugin and what came back. It stops at the first cause that it finds. */
export function* judgeCall(
  context: CaseContext,
  step: Step,
  exchange: Exchange,
  stepEvents: Logged[],
): Generator<Observation> {
  const { expect = {} } = step;
  const { request: asked, response } = exchange;
  const tool = calledTool(exchange);
  const listed = exchange.tools.find(({ name }) => name === tool);
  const result = answerTo(context, step, exchange)?.result;
  const route = routeOfCall(context.target, step, context.routes);
  const pin = pinOfCall(context.target, step);
  const events = step.background === undefined ? stepEvents : eventsOfBackgroundCall(context, step, exchange, route);
  const requests = eventsOf(events, "request");
  const own = requests.filter((request) =>
    route === undefined ? !isHousekeeping(context.target, request) : request.route === route,
  );
  const needsRequest =
    expect.forwarded ||
    expect.waits !== undefined ||
    expectedRequests(expect).some(({ times, ifAny }) => times !== 0 && !ifAny);

  if (
    !listed &&
    asked.message.method === "tools/call" &&
    (needsRequest || !(expect.result?.error || expect.result?.flagged))
  ) {
    yield { check: "tool.listed", tool, expected: `a tool named ${tool}`, received: "none", events: [asked, response] };
    return;
  }
  if (own.length === 0 && result && looksFailed(result) && !requests.some((request) => wasRefused(context, request))) {
    if (expect.orRefused) return;
    if (needsRequest) {
      const expected = `a request to ${route ?? "the plugin"}`;
      yield { check: "result.succeeds", tool, expected, received: showWhole(result.text), events: [asked, response] };
      return;
    }
  }

  const isAnyRefused = requests.some((request) => wasRefused(context, request));
  // A refused request carries no call's arguments, so among calls that overlap it cannot be counted for one.
  if (isAnyRefused && step.background !== undefined) return;
  const traffic = [...judgeTraffic(context, expect, events, [asked])];
  yield* traffic;
  // A call that had to be refused was sent. That it then succeeds only follows.
  if (expect.result?.error && traffic.some(({ check }) => check === "request.never")) return;
  // The fake's refusal is the cause, and is reported with the wire checks. Lost values and errors only follow from it.
  if (isAnyRefused) return;
  if (expect.forwarded && route !== undefined) {
    const isPolled = own.some((request) => isHousekeeping(context.target, request)) && context.backend.isGeneral;
    const most = isPolled ? own.length : 1 + (pin?.also ?? []).filter((other) => other === route).length;
    yield* judgeCount(context, { route, atMost: most }, own, [asked]);
    const verdicts = own
      .slice(0, most)
      .map((request) => [...judgeForwarding(context, step, request, { tool, events: [asked, request] })]);
    if (verdicts.every(({ length }) => length > 0)) yield* verdicts[0] ?? [];
  }
  if (expect.waits !== undefined && route !== undefined && response && result) {
    if (!expect.forwarded && own.length === 0) yield* judgeCount(context, { route }, own, [asked]);
    const given = own[0] && judgePatience(context, expect.waits, own, { response, result });
    if (given) yield { ...given, tool, events: [asked, own[0], response] };
  }
  if (!response || !result || (needsRequest && own.length === 0 && route !== undefined)) return;

  const last = own.at(-1);
  const outcome = last && outcomeOf(context, last);
  const cited = { tool, events: [asked, last, outcome, response] };
  if (expect.result?.intact && last && (outcome?.kind !== "reply" || outcome.seq > response.seq)) {
    const waited = Math.round((response.ms - last.ms) / 1000);
    // A success that comes while the plugin is still working is made up, or is another call's.
    const gaveUp = looksFailed(result) || (outcome !== undefined && outcome.seq < response.seq);
    yield {
      ...cited,
      check: gaveUp ? "request.awaited" : "result.intact",
      expected: "the plugin's reply",
      received: gaveUp ? `an end after ${waited} s` : `${show(result.text)}, before the plugin had replied`,
    };
    return;
  }
  const observations = [
    ...judgeResult(
      expect.result ?? {},
      result,
      outcome?.kind === "reply" ? outcome : undefined,
      context.backend,
      pin?.reply,
    ),
    ...judgeContent(expect.result ?? {}, result, context.backend),
    ...judgeStructure(listed?.outputSchema, result, expect.result?.conforms),
  ];
  const { operationsOf } = expect.result ?? {};
  if (operationsOf)
    observations.push(...judgeOperationsOf(context.target, operationsOf, jsonOf(result), exchange.tools));
  for (const observation of observations) yield { ...cited, ...observation };
}

/** A server may give up on a late reply, after a fair time. The log's own times decide, so no deadline races another. */
function judgePatience(
  context: CaseContext,
  seconds: number,
  requests: Request[],
  { response, result }: { response: Logged; result: ToolResult },
): Observation | undefined {
  const outcomes = requests
    .map((request) => outcomeOf(context, request))
    .filter((each) => each && each.seq < response.seq);
  const [first] = outcomes;
  if (first?.kind === "reply" && first.request === requests[0]?.request) return undefined;
  const waited = ((first ?? response).ms - (requests[0]?.ms ?? 0)) / 1000;
  if (waited < seconds) {
    const expected = `a wait of at least ${seconds} s`;
    return { check: "request.awaited", expected, received: `an end after ${Math.round(waited)} s` };
  }
  const isMadeUp = !outcomes.some((outcome) => outcome?.kind === "reply");
  return isMadeUp ? [...judgeResult({ error: true }, result, undefined, context.backend)][0] : undefined;
}

/** Calls that overlap share a stretch of the log. Among the requests in it, a call's own carry its arguments. */
function eventsOfBackgroundCall(
  context: CaseContext,
  step: Step,
  { request, response }: Exchange,
  route?: string,
): Request[] {
  const onRoute = eventsOf(context.timeline.events, "request").filter(
    (event) =>
      event.route === route && event.seq > request.seq && event.seq < (response?.seq ?? Number.POSITIVE_INFINITY),
  );
  const carries = (call: Step, event: Request): boolean => [...judgeForwarding(context, call, event, {})].length === 0;
  const calls = context.testCase.steps.filter((other) => routeOfCall(context.target, other, context.routes) === route);
  return onRoute.filter((event) => carries(step, event) || !calls.some((other) => carries(other, event)));
}

/** Unless the case `insists`, there is nothing to hold a result to where it failed or the tool has no usable schema. */
export function* judgeStructure(outputSchema: unknown, result: ToolResult, insists = false): Generator<Observation> {
  const { structured, flagged, text } = result;
  const compiled = insists && compileSchema(outputSchema);
  if (typeof compiled === "string") {
    const received = outputSchema === undefined ? "none" : compiled;
    yield { check: "tool.schema", expected: "a valid outputSchema", received };
  } else if (insists && flagged) yield { check: "result.succeeds", expected: "no error", received: showWhole(text) };
  const unsafe = unsafeIntegerIn(structured);
  if (unsafe !== undefined) yield { check: "result.precision", expected: "the value as text", received: unsafe };
  if (outputSchema === undefined || flagged) return;
  const breach = structured === undefined ? "is missing" : schemaBreach(outputSchema, structured);
  if (breach) yield { check: "result.schema", expected: show(outputSchema), received: `structuredContent ${breach}` };
}

/** The path of one. */
function unsafeIntegerIn(value: unknown, path = "structuredContent"): string | undefined {
  if (typeof value === "number") return Math.abs(value) > Number.MAX_SAFE_INTEGER ? `a number at ${path}` : undefined;
  if (typeof value !== "object" || value === null) return undefined;
  for (const [key, child] of Object.entries(value)) {
    const found = typeof child === "string" ? undefined : unsafeIntegerIn(child, `${path}.${key}`);
    if (found) return found;
  }
  return undefined;
}
