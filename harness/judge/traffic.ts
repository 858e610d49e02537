import type { Param } from "../../cases/format/contract.ts";
import type { RequestExpectation, TrafficExpectation } from "../../cases/format/expectation.ts";
import { groupBy } from "../../cases/format/io/lists.ts";
import { eventsOf, type Logged } from "../../cases/format/log.ts";
import { routeOfCall } from "../../cases/format/tool-map.ts";
import { declaredParam, judgeValue } from "./arguments.ts";
import { type CaseContext, isHousekeeping, type Request, toolOf } from "./context.ts";
import type { Observation } from "./finding.ts";

/** `never` is short for a request that is expected zero times. */
export function expectedRequests({ requests = [], never = [] }: TrafficExpectation = {}): RequestExpectation[] {
  return [...requests, ...never.map((route) => ({ route, times: 0 }))];
}

/** Holds the requests among some events against what was expected of them. `cause` is shown with a finding. */
export function* judgeTraffic(
  context: CaseContext,
  expectation: TrafficExpectation | undefined,
  events: readonly Logged[],
  cause: (Logged | undefined)[] = [],
): Generator<Observation> {
  const requests = eventsOf(events, "request");
  for (const expected of expectedRequests(expectation)) {
    const { route, backend } = expected;
    const arrived = requests.filter(
      (request) => request.route === route && request.backend === (backend ?? request.backend),
    );
    // A refused request is reported as that, and explains why the right one is missing.
    if (arrived.length === 0 && requests.some((request) => wasRefused(context, request))) continue;
    const miscounts = [...judgeCount(context, expected, arrived, cause)];
    const misvalues = arrived
      .filter((request) => !wasRefused(context, request))
      .map((request) => [...judgeValues(context, expected, request, cause)]);
    yield* miscounts;
    // Beside the right request, one too many is the harm, whatever it carries.
    if (miscounts.length === 0 || misvalues.every(({ length }) => length > 0)) yield* misvalues.flat();
  }
  if (expectation?.order) yield* judgeOrder(context, expectation.order, requests);
}

/** A refused, missing or repeated request is reported as that, and not as a wrong order too. */
function* judgeOrder(context: CaseContext, order: string[], requests: Request[]): Generator<Observation> {
  if (requests.some((request) => wasRefused(context, request))) return;
  const ordered = requests.filter(({ route }) => order.includes(route));
  const miscounts = [...groupBy(order, (route) => route)].flatMap(([route, { length: times }]) => {
    const arrived = ordered.filter((request) => request.route === route);
    return [...judgeCount(context, { route, times }, arrived, [])];
  });
  yield* miscounts;
  const received = ordered.map(({ route }) => route).join(", ");
  if (miscounts.length === 0 && received !== order.join(", ")) {
    yield { check: "request.order", expected: order.join(", "), received, events: ordered };
  }
}

export function wasRefused({ target }: CaseContext, request: Request): boolean {
  return request.violations.length > 0 && !isHousekeeping(target, request);
}

export function* judgeCount(
  context: CaseContext,
  { route, backend, ifAny, atMost, times = 1 }: RequestExpectation,
  arrived: Request[],
  cause: (Logged | undefined)[],
): Generator<Observation> {
  const [least, most] = atMost === undefined ? [times, times] : [1, atMost];
  if (ifAny || (arrived.length >= least && arrived.length <= most)) return;
  const tooMany = most === 0 ? "request.never" : "request.once";
  const amount = least === most ? `${most}` : `1 to ${most}`;
  yield {
    check: arrived.length < least ? "request.arrives" : tooMany,
    tool: toolOf(context, route),
    expected: `${amount} request${most === 1 ? "" : "s"} to ${route}${backend ? ` on ${backend}` : ""}`,
    received: `${arrived.length}`,
    events: [...cause, ...arrived],
  };
}

function* judgeValues(
  context: CaseContext,
  expected: RequestExpectation,
  request: Request,
  cause: (Logged | undefined)[],
): Generator<Observation> {
  for (const source of ["args", "query", "body"] as const) {
    for (const [name, value] of Object.entries(expected[source] ?? {})) {
      // A case that names a place wants the value there, even where the plugin's default would do.
      const { default: _, ...declared } = declaredParam(context, request, name);
      const param: Param = { ...declared, ...(source !== "args" && { source }), allow_empty: true };
      yield* judgeValue(context, param, value, request, {
        tool: toolOf(context, request.route),
        events: [...cause, request],
      });
    }
  }
}

/**
 * An empty log proves nothing: a broken server sends nothing either.
 * Says what is missing before a case may conclude anything from a request that did not come.
 */
export function missingProofOfAbsence({ testCase, target, routes, timeline }: CaseContext): string | undefined {
  const expectations = [testCase.expect, ...testCase.steps.map(({ expect }) => expect)];
  const absent = expectations
    .flatMap((expectation) => expectedRequests(expectation))
    .filter(({ times }) => times === 0);
  if (absent.length === 0 && !testCase.steps.some(({ expect }) => expect?.orRefused)) return undefined;

  const called = new Set(testCase.steps.map((step) => routeOfCall(target, step, routes)));
  const arrived = eventsOf(timeline.steps.flat(), "request").filter(
    (request) => request.violations.length === 0 && (called.has(request.route) || !isHousekeeping(target, request)),
  );
  if (arrived.length === 0) {
    return "no call of this case reached the plugin, so a missing request proves nothing. Add a call that does";
  }
  const uncontrolled = absent.find(({ route }) => called.has(route) && !arrived.some((each) => each.route === route));
  return (
    uncontrolled &&
    `no call to ${uncontrolled.route} ever arrived, so its absence may be an accident. Add a control call that does`
  );
}
