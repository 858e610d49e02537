import { Type } from "@sinclair/typebox";
import type { Operation, Param } from "../../cases/format/contract.ts";
import { InputError } from "../../cases/format/io/input-error.ts";
import { eventsOf } from "../../cases/format/log.ts";
import { closed, Values } from "../../cases/format/schema-parts.ts";
import { ghidraMcp } from "../../fake-ghidra/ghidra-mcp/backend.ts";
import { DRY_RUN, findParam } from "../../fake-ghidra/ghidra-mcp/rules/arguments.ts";
import { RouteTable } from "../../fake-ghidra/ghidra-mcp/rules/routes.ts";
import { plain, someOf } from "../../reports/plain-text.ts";
import { describeMismatch } from "../judge/checks/requests.ts";
import { clip, describeEvent } from "../judge/findings/show.ts";
import type { Request } from "../judge/observe/calls.ts";
import { isHousekeepingRead } from "../judge/observe/timeline.ts";
import { mismatchOf } from "../judge/observe/values.ts";
import { argumentCheck } from "./argument-check.ts";
import { type Terms, termsOf } from "./call-log.ts";

export interface ExpectedRequest {
  /** Values in the query. What the plugin reads alike is equal: `5` and `"5"`, or a default and nothing. */
  query?: Record<string, unknown> | undefined;
  /** Values in the body, compared in the same way. */
  body?: Record<string, unknown> | undefined;
  /** Exactly so many. Default: 1. */
  times?: number | undefined;
}

interface Assertion {
  isNot: boolean;
  equals(received: unknown, expected: unknown): boolean;
}

interface Verdict {
  pass: boolean;
  message(): string;
}

const SHOWN_REQUESTS = 10;

const checkExpected = argumentCheck(
  "expected",
  Type.Partial(closed({ query: Values(""), body: Values(""), times: Type.Integer({ minimum: 0 }) })),
);

export function toHaveRequest(this: Assertion, log: unknown, path: string, expected: ExpectedRequest = {}): Verdict {
  checkExpected("toHaveRequest", expected);
  if (this.isNot && expected.times !== undefined) {
    throw new InputError("toHaveRequest: .not means that none arrived, so it takes no times. Leave one of them out.");
  }
  const { times = this.isNot ? 0 : 1 } = expected;
  const narrowed = expected.query || expected.body ? " with these values" : "";
  const wanted = `Expected ${times || "no"} request${times > 1 ? "s" : ""} to ${path}${narrowed}`;
  const requests = requestsIn("toHaveRequest", log);
  if (!requests[0]) return failure(this, `${wanted}, but the log holds no request at all. That proves nothing.`);
  // A misspelt name would otherwise be absent for ever.
  wantedParams(routeFor(path, requests[0]), expected);

  const onRoute = requests.filter(({ route }) => route === path);
  const refused = onRoute.filter(isRefused);
  if (refused.length > 0)
    return failure(this, `${wanted}, but the fake found fault with the route's requests.`, refused);
  const differences = new Map(onRoute.map((request) => [request, differencesFrom(this, expected, request)]));
  const matching = onRoute.filter((request) => differences.get(request)?.length === 0);
  if (matching.length !== times) {
    const shown = matching.length > times ? matching : onRoute.length > 0 ? onRoute : requests;
    return failure(this, `${wanted}, but ${matching.length || "none"} arrived.`, shown, differences);
  }
  if (times === 0 && !requests.some(showsWorkingBridge)) {
    const doubt = "no call reached the plugin, so a missing one proves nothing. Also make a call that does";
    return failure(this, `${wanted}, but ${doubt}.`, requests);
  }
  return success(this);
}

export function toFollowContract(this: Assertion, log: unknown): Verdict {
  const wanted = `Expected ${this.isNot ? "a request to break" : "every request to follow"} the contract`;
  const requests = requestsIn("toFollowContract", log);
  if (requests.length === 0)
    return failure(this, `${wanted}, but the log holds no request at all. That proves nothing.`);
  const refused = requests.filter(isRefused);
  if (this.isNot) return refused.length > 0 ? success(this) : failure(this, `${wanted}, but none did.`, requests);
  if (refused.length === 0) return success(this);
  return failure(this, `${wanted}, but ${refused.length} of ${requests.length} did not.`, refused);
}

// vitest inverts `pass` under `.not`. An absence needs its own proof, so each matcher decides for the assertion as written.
function success({ isNot }: Assertion): Verdict {
  return { pass: !isNot, message: () => "" };
}

function failure(
  { isNot }: Assertion,
  headline: string,
  requests: Request[] = [],
  notes?: Map<Request, string[]>,
): Verdict {
  const lines = requests
    .slice(0, SHOWN_REQUESTS)
    .flatMap((request) => [
      `  ${request.seq}: ${clip(describeEvent(request))}`,
      ...request.violations.map(({ code, message }) => `       [${code}] ${message}`),
      ...(notes?.get(request) ?? []).map((note) => `       ${note}`),
    ]);
  if (requests.length > SHOWN_REQUESTS) lines.push(`  and ${requests.length - SHOWN_REQUESTS} more`);
  return { pass: isNot, message: () => [headline, ...lines].map(plain).join("\n") };
}

function requestsIn(matcher: string, log: unknown): Request[] {
  if (Array.isArray(log) && log.every(termsOf)) return eventsOf(log, "request");
  throw new InputError(`${matcher}: give expect() a fake's .log, a log from readCallLog, or a part of one.`);
}

function termsFor(request: Request): Terms {
  return termsOf(request) as Terms;
}

/** Asking a server for a route that it may lack is how a bridge finds out which one it is. */
function isRefused(request: Request): boolean {
  const mayProbe = isHousekeepingRead(termsFor(request).target, request);
  return request.violations.some(({ code }) => !mayProbe || (code !== "unknown-route" && code !== "wrong-profile"));
}

function showsWorkingBridge(request: Request): boolean {
  return request.violations.length === 0 && !isHousekeepingRead(termsFor(request).target, request);
}

/** The route as the server that got this request has it, or else as another does. */
function routeFor(path: string, request: Request): Operation {
  const table = new RouteTable(termsFor(request), request.profile ?? "gui");
  const here = table.run(path);
  const route = here?.path === path ? here : table.anywhere(path);
  if (route) return route;
  throw new InputError(`toHaveRequest: the contract has no route ${path}. Give its path, such as /set_comment.`);
}

function wantedParams(route: Operation, expected: ExpectedRequest): [Param, unknown][] {
  return (["query", "body"] as const).flatMap((source) =>
    Object.entries(expected[source] ?? {}).map(([name, value]): [Param, unknown] => {
      const param = findParam(route, name) ?? (name === DRY_RUN.name ? DRY_RUN : undefined);
      if (param?.source === source) return [param, value];
      const names =
        someOf(
          route.params.map((each) => each.name),
          20,
        ) || "none";
      const problem = param ? `reads ${name} from the ${param.source}. Move it` : `has no ${name}. It has ${names}`;
      throw new InputError(`toHaveRequest: ${route.path} ${problem}.`);
    }),
  );
}

function differencesFrom({ equals }: Assertion, expected: ExpectedRequest, request: Request): string[] {
  return wantedParams(routeFor(request.route, request), expected).flatMap(([param, value]) =>
    // `equals` knows asymmetric matchers, such as expect.stringContaining.
    equals(request[param.source]?.[param.name], value)
      ? []
      : mismatchOf(ghidraMcp, param, [value], request)
          .map(describeMismatch)
          .map((each) => `expected ${each.expected}; received ${each.received}`),
  );
}
