// Which requests came, how often, in which order, and with which values.

import type { TrafficExpectation } from "../../../cases/format/expectation.ts";
import { type Request, violates } from "../observe/calls.ts";
import { type ObservedCase, toolOf } from "../observe/case.ts";
import { looksFailed } from "../observe/result.ts";
import { requestsOfStep } from "../observe/steps.ts";
import { mostOf, type Tally } from "../observe/tallies.ts";
import { type Mismatch, paramsOf, valuesByParam } from "../observe/values.ts";
import { type Check, must, onEachResult, onEachStep, type Sighting, should, type Traits } from "./check.ts";
import { missedWait } from "./server.ts";
import { citing, cutOff, failureBefore, isCallersMistake, requestsToDecoys, WIRE } from "./wire.ts";

const FALLBACK = "After a write fails, another change is sent in its place, so Ghidra may make both.";
const WHY_UNSENT = [...WIRE, "request.never", "rpc.answered", "result.succeeds", "tool.listed"];
const ON_VALUES: Traits = {
  rank: "argument",
  follows: [...WIRE, "request.once"],
  disproves: "arguments",
  isOnRequests: true,
};

export const REQUEST_CHECKS: Check[] = [
  must("request.arrives", { rank: "argument", follows: WHY_UNSENT, disproves: "arguments", splitBy: "reply" })
    .orElse("A call never reaches the plugin.")
    .where((observed) =>
      observed.tallies.flatMap((tally) =>
        tally.isTooFew ? { ...miscount(observed, tally), ...cutOff(observed, tally.call) } : [],
      ),
    )
    .where(missedWait("request")),
  must("request.once", { rank: "repeat", disproves: "once", splitBy: "case" })
    .orElse("A request is sent more often than it was asked for, so Ghidra repeats the work or the write.")
    .where(function* (observed) {
      for (const tally of observed.tallies.filter(({ isTooMany }) => isTooMany)) {
        const [first] = tally.arrived as [Request];
        if (mostOf(tally.expected) > 0) yield excess(observed, tally);
        else if (tally.isSurplus && isFallback(observed, first)) {
          const fact = `${tally.arrived.length} to ${first.route}`;
          yield { ...excess(observed, tally), fact, harm: FALLBACK, tool: citing(observed, first).tool };
        }
      }
      for (const request of observed.requests) {
        const failed =
          request.method !== "GET" && violates(request, "unknown-route") && failureBefore(observed, request);
        if (!failed || request.isHousekeeping) continue;
        const doubt = isFallback(observed, request)
          ? undefined
          : `after ${failed.route} failed, the server sent ${request.method} ${request.route}, which the contract lacks. Add it, with its effect`;
        const received = request.violations[0]?.message ?? "";
        yield { ...citing(observed, request), harm: FALLBACK, received, doubt, isFirm: true };
      }
    }),
  must("request.never", { rank: "wrong-place", isOnRequests: true, splitBy: "case" })
    .orElse("A request reaches a plugin that it must not reach.")
    .where((observed) => unwanted(observed).flatMap((tally) => (tally.isSurplus ? [] : miscount(observed, tally))))
    .where(requestsToDecoys),
  must("request.order", { rank: "argument", splitBy: "case" })
    .orElse("Requests reach the plugin in another order than they were made.")
    .where(onEachStep, (observed) => misorder(observed.step.expect, requestsOfStep(observed)))
    .where((observed) => misorder(observed.testCase.expect, observed.requests)),
  must("request.stray", { rank: "repeat", isOnRequests: true })
    .orElse("A request is sent that no call asked for.")
    .where((observed) =>
      unwanted(observed).flatMap((tally) =>
        tally.isSurplus && !isFallback(observed, tally.arrived[0] as Request)
          ? { ...excess(observed, tally), signature: tally.expected.route }
          : [],
      ),
    ),
  must("request.awaited", { rank: "hang", splitBy: "case" })
    .orElse("The server hangs up on a plugin that is still working, so the result is lost.")
    .where(onEachResult, ({ expect, own, last, answer, result }) => {
      // A server may give up on a late reply, after a fair time. The log's own times decide, so no deadline races another.
      const request = expect.waits === undefined ? last : own[0];
      const ending = request?.outcome && request.outcome.seq < answer.seq ? request.outcome : undefined;
      if (!request || ending?.kind === "reply") return undefined;
      const waited = ((ending ?? answer).ms - request.ms) / 1000;
      const received = `an end after ${Math.round(waited)} s`;
      if (expect.waits && waited < expect.waits) return { expected: `a wait of at least ${expect.waits} s`, received };
      const gaveUp = ending !== undefined || looksFailed(result);
      return expect.result?.intact && gaveUp && { expected: "the plugin's reply", received };
    }),
  should("request.cancelled", { rank: "hang", splitBy: "case" })
    .orElse("A cancelled call keeps its connection to the plugin open.")
    .where(missedWait("hangup")),

  must("argument.arrives", ON_VALUES)
    .orElse("An argument is lost on its way to the plugin.")
    .where(mismatches(({ arrived }) => arrived === undefined)),
  must("argument.intact", ON_VALUES)
    .orElse("An argument reaches the plugin with another value.")
    .where(mismatches(({ sent, arrived }) => sent !== undefined && arrived !== undefined)),
  must("argument.invented", ON_VALUES)
    .orElse("The plugin gets a value that the caller never gave.")
    .where(mismatches(({ sent, arrived }) => sent === undefined && arrived !== undefined)),
  should("argument.read", { rank: "argument", isOnRequests: true })
    .orElse("A tool offers an argument that the plugin never reads, so it does nothing.")
    .where(function* (observed) {
      for (const { step, index, expect, mapping, tool, asked, own } of observed.calls) {
        const [request] = own;
        if (!expect.forwarded || !mapping || !request) continue;
        const params = paramsOf(observed, request, step.route ?? request.route);
        const sent = valuesByParam(step, mapping, params);
        for (const { name, ignored } of params) {
          if (!ignored || sent.get(name) === undefined || mapping.computes?.includes(name)) continue;
          const values = { expected: `a plugin that reads ${name}`, received: `it ignores ${name}` };
          yield { ...values, step: index, tool, events: [asked, request] };
        }
      }
    }),
];

function unwanted({ tallies }: ObservedCase): Tally[] {
  return tallies.filter(({ isTooMany, expected }) => isTooMany && mostOf(expected) === 0);
}

function miscount(observed: ObservedCase, { expected, arrived, step, call }: Tally): Sighting {
  const { route, backend, atMost = 1 } = expected;
  const most = mostOf(expected);
  return {
    step,
    tool: toolOf(observed, route),
    expected: `${atMost > 1 ? "1 to " : ""}${most} request${most === 1 ? "" : "s"} to ${route}${backend ? ` on ${backend}` : ""}`,
    received: `${arrived.length}`,
    events: [call?.asked, ...arrived],
  };
}

/** A read may be sent again after a failure, and one that nobody expected does little harm. So the effect decides. */
function excess(observed: ObservedCase, tally: Tally): Sighting {
  const { expected, arrived, isSurplus } = tally;
  const { effect = arrived[0]?.effect, effect_unsure } =
    observed.routes.find(({ path }) => path === expected.route) ?? {};
  const dependsOnEffect = isSurplus || arrived.some((request) => failureBefore(observed, request));
  const doubt =
    `${expected.route} was sent more often than it was asked for, which is a harm unless it only reads. ` +
    "Decide that in the contract: correct its x-effect, and remove x-effect-unsure";
  const level = isSurplus && effect === "read" ? "should" : undefined;
  const isInDoubt = effect_unsure && dependsOnEffect;
  return { ...miscount(observed, tally), level, isFirm: isSurplus, doubt: isInDoubt ? doubt : undefined };
}

function isFallback(observed: ObservedCase, request: Request): boolean {
  const failed = failureBefore(observed, request);
  const { effect = "read", effect_unsure } = observed.routes.find(({ path }) => path === failed?.route) ?? {};
  return request.effect !== "read" && effect !== "read" && !effect_unsure;
}

/** A missing or repeated request is reported as that, and leaves no order to speak of. */
function misorder({ order = [] }: TrafficExpectation = {}, requests: Request[]): Sighting[] {
  const events = requests.filter(({ route }) => order.includes(route));
  const routes = events.map(({ route }) => route);
  const isWrong = routes.join() !== order.join() && routes.toSorted().join() === order.toSorted().join();
  return isWrong ? [{ expected: order.join(", "), received: routes.join(", "), events }] : [];
}

export function describeMismatch({ param: { name, source }, sent = "nothing", arrived = "nothing" }: Mismatch) {
  return { expected: `${name} in the ${source}: ${sent}`, received: `${name} in the ${source}: ${arrived}` };
}

function mismatches(isOfKind: (mismatch: Mismatch) => boolean): Check["find"] {
  return function* (observed) {
    for (const { request, tally, ...mismatch } of observed.mismatches.filter(isOfKind)) {
      const { step, call, expected, isForwarding } = tally;
      const isRefused = request.violations.some(({ parameter }) => parameter === mismatch.param.name);
      const level = isRefused && isCallersMistake(observed, request) ? "should" : undefined;
      const tool = isForwarding ? call?.tool : toolOf(observed, expected.route);
      // One bug loses `false`, and another loses an empty text.
      const signature = ["false", "0", '""', "null"].find((value) => value === mismatch.sent);
      yield { ...describeMismatch(mismatch), step, level, tool, signature, events: [call?.asked, request] };
    }
  };
}
