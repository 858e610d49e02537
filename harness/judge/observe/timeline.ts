// Gives each line of a session's log to one case, and tells the server's own traffic from that of the calls.

import type { Case } from "../../../cases/format/case.ts";
import { CASE_MARK } from "../../../cases/format/case-parts.ts";
import type { Operation } from "../../../cases/format/contract.ts";
import { sameJson } from "../../../cases/format/io/json.ts";
import type { Logged } from "../../../cases/format/log.ts";
import type { Target } from "../../../cases/format/target.ts";
import { routeOfCall } from "../../../cases/format/tool-map.ts";
import { type Request, requestsIn, violates } from "./calls.ts";

/** The part of a session's log that one case owns. */
export interface Timeline {
  /** For a session's first case these begin with the start of the server, and for its last they end with the exit. */
  events: Logged[];
  /** The events of each step that was taken. */
  steps: Logged[][];
  ended: boolean;
}

/**
 * An event belongs to the case that was running or had last run, except that a request on a route which only an earlier
 * case used is that case's late retry, unless it differs from that case's own. So is one that holds an earlier case's mark.
 */
export function splitByCase(
  events: readonly Logged[],
  cases: readonly Case[],
  routesUsedBy: (testCase: Case) => Iterable<string> = () => [],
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
    const owner = request && earlier && mayRepeat(request, earlier) ? earlier : current;
    owner.events.push(event);
    if (owner !== current) continue;
    if (event.kind === "step") current.steps[event.index] = [];
    if (event.kind === "case-end") current.ended = true;
    if (!current.ended) current.steps.at(-1)?.push(event);
  }
  return timelines;
}

/** No mapping says what a resource or a prompt reads from the plugin, so only a change is held against it. */
export function withoutSurveyReads(events: Logged[], cases: readonly Case[]): Logged[] {
  let steps: Case["steps"] = [];
  let isSurveying = false;
  return events.filter((event) => {
    if (event.kind === "case") steps = cases.find(({ id }) => id === event.id)?.steps ?? [];
    if (event.kind === "step") isSurveying = steps[event.index]?.survey !== undefined;
    if (event.kind === "case-end") isSurveying = false;
    return !isSurveying || event.kind !== "request" || event.holdsToken || (event.effect ?? "read") !== "read";
  });
}

function marksIn(value: unknown): string[] {
  return JSON.stringify(value).match(CASE_MARK) ?? [];
}

function mayRepeat(request: Request, { events }: Timeline): boolean {
  const own = requestsIn(events).filter(({ route }) => route === request.route);
  return own.length === 0 || own.some((each) => isSameRequest(each, request));
}

export function isSameRequest(a: Request, b: Request): boolean {
  return a.method === b.method && a.url === b.url && sameJson(a.body, b.body);
}

/** A read that the target may send at any time, or a question for a route that this plugin may lack. */
export function isHousekeepingRead({ housekeeping = [] }: Target, request: Request): boolean {
  const isHarmless = request.effect === "read" || violates(request, "unknown-route", "wrong-profile");
  return isHarmless && housekeeping.includes(request.route);
}

/**
 * Marks the housekeeping, and leaves out the other reads with which a server gets to know a plugin. A change counts as
 * housekeeping only while the server starts or ends, and once after a plugin has started. `underTest` are the routes
 * that the session's cases call or have an expectation on. An agent starts and connects the server within its case, so
 * there the start lasts until one of the calls on the `played` lines.
 */
export function withoutConnectReads(
  events: Logged[],
  target: Target,
  routes: Operation[],
  underTest: Set<string>,
  played?: Set<number>,
): Logged[] {
  const { connectedBy = [], housekeeping = [], connect = [] } = target;
  const connectRoutes = connect.map((step) => routeOfCall(target, step, routes));
  const greeted = new Set<string>();
  let [isStarting, isEnding, isReconnecting] = [true, false, false];
  return events.filter((event) => {
    if (event.kind === "spawn" || event.kind === "case") isEnding = false;
    if (event.kind === "spawn") isStarting = true;
    if (played ? played.has(event.seq) : event.kind === "case") isStarting = false;
    if (event.kind === "stdin-closed") isEnding = true;
    if (event.kind === "spawn" || event.kind === "backend") greeted.clear();
    if (event.kind === "step" || event.kind === "case-end") isReconnecting = false;
    if (event.kind !== "request") return true;
    const request: Request = event;
    const { route, method, effect, violations, holdsToken } = request;
    const isGreeting = housekeeping.includes(route) && (isStarting || isEnding || !greeted.has(route));
    request.isHousekeeping = isGreeting || isHousekeepingRead(target, request);
    greeted.add(route);
    if (connectedBy.includes(route)) isReconnecting = true;
    // The plugin would run a route with which this one starts.
    const isUnknown =
      method === "GET" && violates(request, "unknown-route") && !routes.some(({ path }) => route.startsWith(path));
    const isHarmless = !holdsToken && (isUnknown || (effect === "read" && violations.length === 0));
    if (isStarting && connectRoutes.includes(route)) return !isHarmless;
    const isOfInterest = underTest.has(route) || connectedBy.includes(route) || housekeeping.includes(route);
    return !isHarmless || isOfInterest || !(isStarting || isReconnecting);
  });
}
