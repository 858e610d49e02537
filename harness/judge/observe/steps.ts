// Sets each step of a case beside its part of the log.

import type { Case } from "../../../cases/format/case.ts";
import type { StepExpectation } from "../../../cases/format/expectation.ts";
import { type EventOf, eventsOf, type Logged } from "../../../cases/format/log.ts";
import { SURVEYS } from "../../../cases/format/mcp.ts";
import { withExtracted } from "../../../cases/format/placeholders.ts";
import type { SourceFacts } from "../../../cases/format/plugin-source.ts";
import type { Snapshot } from "../../../cases/format/snapshot.ts";
import type { Step } from "../../../cases/format/step.ts";
import type { Target } from "../../../cases/format/target.ts";
import { type ListedTool, type Mapping, mappingOfCall } from "../../../cases/format/tool-map.ts";
import type { Transport } from "../../../cases/format/vocabulary.ts";
import { callsIn, type ObservedCall, type ObservedLog, type Request, requestsIn, violates } from "./calls.ts";
import { type Memory, memoryOf } from "./memory.ts";
import { showsFailure } from "./result.ts";
import { extractedFrom, resultOfStep } from "./step-result.ts";
import { isSameRequest, type Timeline } from "./timeline.ts";
import { type Backends, forwardingMismatches } from "./values.ts";

/** What all the cases of a session share. */
export interface Setting extends Backends {
  target: Target;
  source?: SourceFacts | undefined;
  snapshot?: Snapshot | undefined;
  transport: Transport;
  log: ObservedLog;
}

/** A call, with the step that made it. */
export interface StepCall extends ObservedCall {
  step: Step;
  /** Empty if the server took the step's leave to refuse the call. */
  expect: StepExpectation;
  mapping: Mapping | undefined;
  listed: ListedTool | undefined;
  /** Those of its requests that are meant for its route. */
  own: Request[];
  /** The one of them on which its result can rest: a later one is a repeat. */
  last: Request | undefined;
  /** It sent no request of its own, and its result says that it failed. */
  wasRefused: boolean;
  /** It sent no request of its own, and repeats the answer to an earlier one. */
  memory?: Memory | undefined;
  /** For an agent's call: the patterns of what the model reads out of its result. */
  keeps?: string[];
}

export interface ObservedStep {
  step: Step;
  /** Absent for an agent's calls, which are all in one step. */
  index?: number;
  events: Logged[];
  /** One for each page. */
  calls: StepCall[];
  /** The HTTP exchange that it wrote out. */
  http?: EventOf<"http"> | undefined;
  deadline?: EventOf<"deadline"> | undefined;
  /** What it asked or waited for and did not get. True if that was no JSON-RPC request. */
  unanswered?: ObservedCall | boolean | undefined;
}

/** The steps that were begun, each as it was sent: a placeholder is filled from the result that it was taken from. */
export function observeSteps(setting: Setting, { steps: written }: Case, timeline: Timeline): ObservedStep[] {
  const deadlines = eventsOf(timeline.events, "deadline");
  const extracted = new Map<string, unknown>();
  const observed: ObservedStep[] = [];
  const begun = timeline.steps.length - Math.min(eventsOf(timeline.events, "abandoned").length, 1);
  for (const [index, each] of written.slice(0, Math.max(begun, 0)).entries()) {
    const step = withExtracted(each, extracted);
    const events = timeline.steps[index] ?? [];
    const { call, rpc, http: request, send, background, survey } = step;
    // On a WebSocket a call goes out under its own name, and 2026-07-28 has another ping.
    const methods = rpc === undefined ? ["tools/call", call ?? ""] : [rpc, rpc === "ping" ? "server/discover" : ""];
    const surveyed = survey ? [...SURVEYS[survey].lists, SURVEYS[survey].fetch] : [];
    const made = callsIn(setting.log, (call ?? rpc) === undefined ? surveyed : methods, events);
    const calls = made.map((one) => stepCall(setting, one, step, written, timeline));
    for (const page of calls.slice(0, -1))
      page.expect = step.expect?.result?.intact ? { result: { intact: true } } : {};
    for (const [name, value] of extractedFrom(step, calls.at(-1)?.result)) extracted.set(name, value);

    const http = eventsOf(events, "http").findLast(({ connection }) => connection === "raw");
    const deadline = deadlines.find((missed) => missed.index === index);
    const awaited = observed.find((earlier) => step.await && earlier.step.background === step.await);
    const last = (awaited?.calls ?? calls).at(-1);
    // The case may have given up a call, or ended while it was under way.
    const isDropped =
      background !== undefined &&
      (deadlines.length > 0 || written.slice(index).some(({ cancel, close }) => close || cancel === background));
    // Whether a step finished is read from the traffic too, and not just from the runner's word.
    const isMissing = request
      ? (request.upgrade || request.remote ? http : http?.status) === undefined
      : send !== undefined
        ? rawReplyIn(events) === undefined
        : (call ?? rpc) !== undefined &&
          !(last && (last.answer || isDropped)) &&
          eventsOf(events, "rejected").length === 0;
    const isUnanswered = !step.until && !step.notified && (deadline !== undefined || isMissing);
    observed.push({ step, index, events, calls, http, deadline, unanswered: isUnanswered && (last ?? true) });
  }
  return observed;
}

/** `others` are all the steps of the case, whose calls may have been under way at the same time. */
export function stepCall(
  setting: Setting,
  call: ObservedCall,
  step: Step,
  others: Step[],
  timeline: Timeline,
): StepCall {
  const { target } = setting;
  const { route, expect = {} } = step;
  const requests = call.requests.filter((request) => timeline.events.includes(request));
  const listed = call.tools.find(({ name }) => name === call.tool);
  const overlap = others.some(({ background }) => background !== undefined);
  const carries = (one: Step, request: Request): boolean =>
    forwardingMismatches(setting, { step: one, mapping: mappingOfCall(target, one), listed }, request).length === 0;
  // Calls that overlap share a stretch of the log. Among the requests in it, a call's own carry its arguments.
  const isOwn = (request: Request): boolean =>
    !overlap || carries(step, request) || !others.some((other) => other.route === route && carries(other, request));
  const onRoute = requests.filter((request) =>
    route === undefined ? !request.isHousekeeping : request.route === route && isOwn(request),
  );
  const astray = requests.find((request) => isMisaddressed(request) && !request.isHousekeeping);
  const own = onRoute.length === 0 && astray ? requests.filter((request) => isSameRequest(request, astray)) : onRoute;

  // A list of tools is large, and is read as a result only if a step takes a value from it.
  const isRead = call.answer && (step.call ?? step.extract ?? step.requires);
  const result = isRead && call.answer ? resultOfStep(target, step, call.method, call.answer.message) : undefined;
  const mapping = mappingOfCall(target, step);
  const hasToArrive = (needsRequest(expect) || step.replies !== undefined) && !expect.orRefused;
  const memory =
    own.length === 0 ? memoryOf(setting, { ...call, result, step, mapping, listed, hasToArrive }) : undefined;
  const wasRefused = !memory && own.length === 0 && result !== undefined && showsFailure(result);
  const last = own.findLast(({ seq }) => seq < Number(call.answer?.seq)) ?? own[0];
  const held = memory ? fromMemory(expect, memory) : wasRefused && expect.orRefused ? {} : expect;
  return { ...call, requests, result, step, expect: held, mapping, listed, own, last, wasRefused, memory };
}

/** What can still be expected of a call that was answered from memory. */
function fromMemory({ never, result = {} }: StepExpectation, { flaw, missesStep }: Memory): StepExpectation {
  const { intact: _, ...content } = result;
  return { ...(never && { never }), ...(!flaw && !missesStep && { result: content }) };
}

/** The plugin would not take it for what it was meant to be. */
export function isMisaddressed(request: Request): boolean {
  return violates(request, "unknown-route", "wrong-profile", "wrong-method", "malformed-request");
}

export function needsRequest({ forwarded, waits, requests = [] }: StepExpectation): boolean {
  return forwarded === true || waits !== undefined || requests.some(({ times, ifAny }) => times !== 0 && !ifAny);
}

/** The requests on which a step's own expectations are. */
export function requestsOfStep({ step, events, calls }: ObservedStep): Request[] {
  return step.background === undefined ? requestsIn(events) : calls.flatMap(({ own }) => own);
}

/** The first thing that the server sent back in a step that wrote its own frame or body. */
export function rawReplyIn(events: readonly Logged[]): Logged | undefined {
  return events.find(
    (event) =>
      event.kind === "junk" ||
      (event.kind === "frame" && event.from === "server") ||
      (event.kind === "mcp" && event.from === "server" && event.message.method === undefined),
  );
}
