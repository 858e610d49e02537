import { eventsOf } from "../../cases/format/log.ts";
import { routeOfCall } from "../../cases/format/tool-map.ts";
import { isHousekeeping, type Scene } from "./scene.ts";
import { expectedRequests } from "./traffic.ts";

/**
 * An empty log proves nothing: a broken server sends nothing either.
 * Says what is missing before a case may conclude anything from a request that did not come.
 */
export function missingProofOfAbsence({ testCase, target, routes, timeline }: Scene): string | undefined {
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
