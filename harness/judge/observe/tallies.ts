// Counts the requests on each route against how many the case allows.

import type { RequestExpectation, TrafficExpectation } from "../../../cases/format/expectation.ts";
import { groupBy } from "../../../cases/format/io/lists.ts";
import { mappingOfCall } from "../../../cases/format/tool-map.ts";
import type { Request } from "./calls.ts";
import { isMisaddressed, type ObservedStep, requestsOfStep, type Setting, type StepCall } from "./steps.ts";

export interface Tally {
  expected: RequestExpectation;
  arrived: Request[];
  isTooFew: boolean;
  isTooMany: boolean;
  /** The step that has the expectation, and its call. */
  step?: number | undefined;
  call?: StepCall | undefined;
  /** It is that of `forwarded`, so each request has to carry the call's arguments. */
  isForwarding?: boolean;
  /** No expectation is behind it: the requests are beyond all that the case's steps account for. */
  isSurplus?: true;
}

/** `never` is short for a request that is expected zero times. */
export function expectedRequests(expect: TrafficExpectation = {}): RequestExpectation[] {
  const { requests = [], never = [], order = [] } = expect;
  const inOrder = [...groupBy(order, (route) => route)].map(([route, { length }]) => ({ route, times: length }));
  return [...requests, ...never.map((route) => ({ route, times: 0 })), ...inOrder];
}

export function mostOf({ ifAny, atMost, times = 1 }: RequestExpectation): number {
  return ifAny ? Number.POSITIVE_INFINITY : (atMost ?? times);
}

/** The whole of a case, on which its own `expect` is. Too few requests mean nothing unless it `isComplete`. */
interface Whole {
  expect: TrafficExpectation | undefined;
  requests: Request[];
  isComplete: boolean;
}

/** `all` are the case's requests, also those of a shared server's start. */
export function talliesOf({ target }: Setting, steps: ObservedStep[], whole: Whole, all: Request[]): Tally[] {
  // A request that is misaddressed counts for the route that its call has.
  const meant = new Map(
    steps.flatMap(({ step, calls }) => calls.flatMap(({ own }) => own.map((each) => [each, step.route]))),
  );
  const routeOf = (request: Request): string => meant.get(request) ?? request.route;
  const tally = (expected: RequestExpectation, among: Request[], isDue: boolean, remembered = 0): Tally => {
    const { route, backend, ifAny, atMost, times = 1 } = expected;
    const arrived = among.filter(
      (request) => routeOf(request) === route && request.backend === (backend ?? request.backend),
    );
    const isTooFew = isDue && !ifAny && arrived.length + remembered < (atMost === undefined ? times : 1);
    return { expected, arrived, isTooFew, isTooMany: arrived.length > mostOf(expected) };
  };

  const ofSteps = steps.flatMap((observed) => {
    const { step, index, calls, unanswered } = observed;
    const call = step.call === undefined ? undefined : calls.at(-1);
    const { expect = step.expect ?? {}, own = [], mapping, wasRefused } = call ?? {};
    // A hang and a refusal are reported as such, and say already that no request came.
    const isDue =
      !unanswered && !wasRefused && (!call || call.answer !== undefined || own.length > 0 || whole.isComplete);
    const { route } = step;
    // The tool may have another use for its route, and the server may send a housekeeping read at any time.
    const atMost = Math.max(
      1 + (mapping?.also ?? []).filter((other) => other === route).length,
      own.filter(({ isHousekeeping }) => isHousekeeping).length,
    );
    const isForwarding = expect.forwarded === true;
    const hasOne = isForwarding || (expect.waits !== undefined && own.length === 0);
    return [
      ...expectedRequests(expect).map((expected) => tally(expected, requestsOfStep(observed), isDue)),
      ...(hasOne && call && route ? [{ ...tally({ route, atMost }, own, isDue), isForwarding }] : []),
    ].map((each) => ({ ...each, step: index, call }));
  });
  const rememberedOn = ({ route }: RequestExpectation): number =>
    steps.flatMap(({ calls }) => calls).filter(({ memory }) => memory?.request.route === route).length;
  const expected = [
    ...ofSteps,
    ...expectedRequests(whole.expect).map((each) => tally(each, whole.requests, whole.isComplete, rememberedOn(each))),
  ];

  const mostOn = (route: string, expect: TrafficExpectation | undefined): number => {
    const sum = (some: RequestExpectation[]) =>
      some.reduce((all, each) => all + (each.route === route ? mostOf(each) : 0), 0);
    return Math.max(sum(expect?.requests ?? []), sum(expectedRequests({ order: expect?.order })));
  };
  /** A call accounts for one request on its route, unless it was refused: then none may follow later. */
  const accountedFor = ({ step, calls }: ObservedStep, route: string): number => {
    const others = (mappingOfCall(target, step)?.also ?? []).filter((other) => other === route).length;
    if (step.call === undefined || step.route !== route) return others;
    const mayBeRefused =
      (step.expect?.orRefused || step.expect?.never?.includes(route)) && step.background === undefined;
    return others + (step.pages ? calls.length : Number(!mayBeRefused || calls.some(({ own }) => own.length > 0)));
  };
  const reported = new Set(expected.flatMap(({ arrived, isTooMany }) => (isTooMany ? arrived : [])));
  const counted = all.filter((request) => !request.isHousekeeping && (meant.get(request) || !isMisaddressed(request)));
  const surplus = [...groupBy(counted, routeOf)].flatMap(([route, arrived]): Tally[] => {
    const bySteps = steps.reduce(
      (sum, each) => sum + Math.max(accountedFor(each, route), mostOn(route, each.step.expect)),
      0,
    );
    const times = Math.max(bySteps, mostOn(route, whole.expect));
    const isTooMany = arrived.length > times && !arrived.every((request) => reported.has(request));
    return isTooMany ? [{ expected: { route, times }, arrived, isTooFew: false, isTooMany, isSurplus: true }] : [];
  });
  return [...expected, ...surplus];
}
