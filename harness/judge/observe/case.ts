// All that the checks know of one case.

import type { Case } from "../../../cases/format/case.ts";
import type { TrafficExpectation } from "../../../cases/format/expectation.ts";
import { eventsOf, type Logged } from "../../../cases/format/log.ts";
import type { Skip } from "../../../cases/format/manifest.ts";
import { isStateless, STATELESS_VERSION } from "../../../cases/format/mcp.ts";
import { CACHE } from "../../../cases/format/target.ts";
import { conventionalName, mappingFor } from "../../../cases/format/tool-map.ts";
import { crashAmong, type Request, requestsIn } from "./calls.ts";
import { unmetRequirement } from "./step-result.ts";
import { type ObservedStep, observeSteps, type Setting, type StepCall } from "./steps.ts";
import { expectedRequests, type Tally, talliesOf } from "./tallies.ts";
import type { Timeline } from "./timeline.ts";
import { expectedMismatches, forwardingMismatches, type Mismatch } from "./values.ts";

export interface ObservedCase extends Setting {
  testCase: Case;
  events: Logged[];
  /** Every request, apart from those that went to a decoy. */
  requests: Request[];
  steps: ObservedStep[];
  /** The calls of `call` steps, each with the index of its step. */
  calls: (StepCall & { index?: number | undefined })[];
  tallies: Tally[];
  mismatches: (Mismatch & { request: Request; tally: Tally })[];
  /** Each step was taken, and none missed its deadline. */
  isComplete: boolean;
  hasCrashed: boolean;
  /** Why it ended early through no fault of the server's. */
  stop?: Omit<Skip, "id"> | undefined;
}

/** A case whose steps the harness's own client took. */
export function observeCase(setting: Setting, testCase: Case, timeline: Timeline): ObservedCase {
  const begun = observeSteps(setting, testCase, timeline);
  const hasCrashed = crashAmong(timeline.events) !== undefined;
  const absences = begun.map((step) => notOffered(step, hasCrashed));
  const absence = absences.find(Boolean);
  const offered = absence ? begun.slice(0, absences.indexOf(absence)) : begun;
  // The steps after such a call would wait for its request.
  const unsent = offered.findIndex(({ step, calls }) => step.background !== undefined && calls[0]?.memory?.missesStep);
  const steps =
    unsent >= 0 && offered.slice(unsent).some(({ step }) => step.until) ? offered.slice(0, unsent + 1) : offered;
  const isComplete = steps.length === testCase.steps.length && eventsOf(timeline.events, "deadline").length === 0;
  const lacking = steps.map(({ step, calls }) => unmetRequirement(step, calls.at(-1)?.result)).find(Boolean);
  // The user wrote their own case's `orSkip`, and did not choose that of a built-in one.
  const stop = absence
    ? ({ cause: "server", reason: absence } as const)
    : lacking && ({ cause: testCase.definedAt ? "environment" : "harness", reason: lacking } as const);
  const [{ gap } = {}] = eventsOf(timeline.events, "case-end");
  // A step that the server does without accounts for its requests all the same.
  const unjudged = begun
    .slice(steps.length)
    .map(({ step: { expect: _, ...step } }) => ({ step, events: [], calls: [] }));
  const { expect } = testCase;
  const observed = caseOf(setting, testCase, timeline, [...steps, ...unjudged], { expect, isComplete });
  return { ...observed, steps, stop: gap ?? (stop || missedByCache(observed)) };
}

/** A right answer from memory is no defect, and no test of what the step had set up either. */
function missedByCache({ calls, target }: ObservedCase): ObservedCase["stop"] {
  const call = calls.find(({ memory }) => memory?.missesStep && !memory.flaw);
  const remedy = target.features?.[CACHE]
    ? "Put a write before the call, or give it other arguments"
    : `Declare the feature ${CACHE} in the target, which puts a write before such reads`;
  const reason = `${call?.tool} answered from its cache, so it never met what the case had set up. ${remedy}`;
  return call && { cause: "harness", reason };
}

export function caseOf(
  setting: Setting,
  testCase: Case,
  { events }: Timeline,
  steps: ObservedStep[],
  { expect, isComplete }: { expect?: TrafficExpectation | undefined; isComplete: boolean },
): ObservedCase {
  const requests = requestsIn(events).filter(({ backend }) => !testCase.backends?.[backend]?.decoy);
  // A shared server's start belongs to no case in particular, so expectations leave it out.
  const span = testCase.shared ? events.slice(events.findIndex(({ kind }) => kind === "case")) : events;
  const tallies = talliesOf(setting, steps, { expect, requests: requestsIn(span), isComplete }, requests);
  const mismatches = tallies.flatMap((tally) => {
    const { call, expected, arrived, isForwarding } = tally;
    const found = arrived.map((request) =>
      (isForwarding && call
        ? forwardingMismatches(setting, call, request)
        : expectedMismatches(setting, expected, request)
      ).map((mismatch) => ({ ...mismatch, request, tally })),
    );
    // Where the route has other uses, one request with the call's arguments is enough.
    const isShared = isForwarding && Number(expected.atMost) > 1;
    return isShared ? (found.some(({ length }) => length === 0) ? [] : (found[0] ?? [])) : found.flat();
  });
  const calls = steps.flatMap(({ step, index, calls }) =>
    step.call === undefined ? [] : calls.map((call) => ({ ...call, index })),
  );
  const hasCrashed = crashAmong(events) !== undefined;
  return { ...setting, testCase, events, requests, steps, calls, tallies, mismatches, isComplete, hasCrashed };
}

/** Why a step, and with it the rest of its case, is about something that MCP lets this server do without. */
function notOffered({ step, http, deadline, calls }: ObservedStep, hasCrashed: boolean): string | undefined {
  if (http && step.http?.session === "required" && !("mcp-session-id" in http.requestHeaders)) {
    return "the server gives no session ids, which MCP leaves to it";
  }
  if (http?.status === 405 && step.http?.optional) return `the server takes no ${http.method}, which MCP leaves to it`;
  if (deadline && !hasCrashed && step.orSkip) return step.orSkip;
  const isNewer = step.sdk && calls.some(({ asked }) => isStateless(asked.message));
  return isNewer
    ? `the connection is of MCP ${STATELESS_VERSION}, which the SDK's 1.x client does not speak`
    : undefined;
}

/** The name under which findings about a route are reported. */
export function toolOf({ target }: Setting, route: string): string {
  return mappingFor(target, route)?.tool ?? conventionalName(route);
}

/** The index of the step during which a line was logged. */
export function stepAt({ steps }: ObservedCase, event: Logged | undefined): number | undefined {
  return steps.find(({ events }) => event && events.includes(event))?.index;
}

/**
 * An empty log proves nothing: a broken server sends nothing either.
 * Says what is missing before a case may conclude anything from a request that did not come.
 */
export function missingProofOfAbsence({ testCase, steps }: ObservedCase): string | undefined {
  const expectations = [testCase.expect, ...testCase.steps.map(({ expect }) => expect)];
  const absent = expectations.flatMap((expect) => expectedRequests(expect)).filter(({ times }) => times === 0);
  if (absent.length === 0 && !testCase.steps.some(({ expect }) => expect?.orRefused)) return undefined;

  const called = new Set(testCase.steps.map(({ call, route }) => call && route));
  const arrived = new Set([
    ...steps.flatMap(({ step, calls }) =>
      step.route && calls.some(({ own, memory }) => own.length > 0 || memory) ? step.route : [],
    ),
    ...requestsIn(steps.flatMap(({ events }) => events)).flatMap(({ route, isHousekeeping }) =>
      isHousekeeping ? [] : route,
    ),
  ]);
  if (arrived.size === 0)
    return "no call of this case reached the plugin, so a missing request proves nothing. Add a call that does";
  const { route } = absent.find((each) => called.has(each.route) && !arrived.has(each.route)) ?? {};
  return route && `no call to ${route} ever arrived, so its absence may be an accident. Add a control call that does`;
}
