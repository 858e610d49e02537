import type { Case } from "../../cases/format/case.ts";
import { CASE_MARK } from "../../cases/format/case-parts.ts";
import type { Operation } from "../../cases/format/contract.ts";
import { sameJson } from "../../cases/format/io/json.ts";
import { type EventOf, eventsOf, type Logged } from "../../cases/format/log.ts";
import type { Target } from "../../cases/format/target.ts";

/** The part of a session's log that one case owns. */
export interface Timeline {
  /** For a session's first case these begin with the start of the server, and for its last they end with the exit. */
  events: Logged[];
  /** The events of each step that was taken. */
  steps: Logged[][];
  ended: boolean;
}

/**
 * Gives every event of a session an owner. An event belongs to the case that was running or had last run, except that
 * a request on a route which only an earlier case used is that case's late retry, unless it differs from that case's own.
 * So is one that holds an earlier case's mark.
 */
export function splitByCase(
  events: readonly Logged[],
  cases: readonly Case[],
  routesUsedBy: (testCase: Case) => Set<string>,
): Map<string, Timeline> {
  const byId = new Map(cases.map((testCase) => [testCase.id, testCase]));
  const timelines = new Map<string, Timeline>();
  const lastUser = new Map<string, Timeline>();
  const byMark = new Map<string, Timeline>();
  let current: Timeline = { events: [], steps: [], ended: false };

  let mayFallBack = false;
  for (const event of events) {
    if (event.kind === "case") {
      if (timelines.size > 0) current = { events: [], steps: [], ended: false };
      timelines.set(event.id, current);
      const testCase = byId.get(event.id);
      for (const route of testCase ? routesUsedBy(testCase) : []) lastUser.set(route, current);
      for (const mark of marksIn(testCase?.watch === undefined ? [] : testCase.steps)) byMark.set(mark, current);
    }
    // After a scripted reply a call may fall back to any route.
    if (event.kind === "reply" && event.source === "scripted") mayFallBack = true;
    if (event.kind === "step" || event.kind === "case-end") mayFallBack = false;
    const request = event.kind === "request" ? event : undefined;
    const marked =
      request && byMark.size > 0 ? marksIn([request.url, request.body]).map((mark) => byMark.get(mark)) : [];
    const byRoute = request && !mayFallBack ? lastUser.get(request.route) : undefined;
    const earlier = marked.includes(current) ? undefined : (marked.find(Boolean) ?? byRoute);
    const owner = earlier && mayRepeat(event as EventOf<"request">, earlier) ? earlier : current;
    owner.events.push(event);
    if (owner !== current) continue;
    if (event.kind === "step") current.steps[event.index] = [];
    if (event.kind === "case-end") current.ended = true;
    if (!current.ended) current.steps.at(-1)?.push(event);
  }
  return timelines;
}

function marksIn(value: unknown): string[] {
  return JSON.stringify(value).match(CASE_MARK) ?? [];
}

function mayRepeat({ route, url, body }: EventOf<"request">, { events }: Timeline): boolean {
  const own = eventsOf(events, "request").filter((each) => each.route === route);
  return own.length === 0 || own.some((each) => each.url === url && sameJson(each.body, body));
}

interface Connecting {
  target: Target;
  routes: Operation[];
  /** The routes of the target's `connect` tools, which the harness itself calls. */
  connectRoutes: (string | undefined)[];
  /** The routes that the session's cases call or have an expectation on. */
  underTest: Set<string>;
}

/** Leaves out the reads with which a server gets to know a plugin, also those of a route that this plugin lacks. */
export function withoutConnectReads(
  events: readonly Logged[],
  { target, routes, connectRoutes, underTest }: Connecting,
): Logged[] {
  const { connectedBy = [], housekeeping = [] } = target;
  let isStarting = true;
  let isReconnecting = false;
  return events.filter((event) => {
    if (event.kind === "spawn" || event.kind === "case") isStarting = event.kind === "spawn";
    if (event.kind === "step" || event.kind === "case-end") isReconnecting = false;
    if (event.kind !== "request" || event.holdsToken) return true;
    const { route, method, effect, violations } = event;
    if (connectedBy.includes(route)) isReconnecting = true;
    // The plugin would run a route with which this one starts.
    const isUnknown =
      method === "GET" &&
      violations.length > 0 &&
      violations.every(({ code }) => code === "unknown-route") &&
      !routes.some(({ path }) => route.startsWith(path));
    const isHarmless = isUnknown || (effect === "read" && violations.length === 0);
    if (isStarting && connectRoutes.includes(route)) return !isHarmless;
    const isOfInterest = underTest.has(route) || connectedBy.includes(route) || housekeeping.includes(route);
    return !isHarmless || isOfInterest || !(isStarting || isReconnecting);
  });
}
