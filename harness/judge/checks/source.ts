// Holds a request to what the run found in the plugin's source.

import { TEXT_BODY } from "../../../cases/format/contract.ts";
import { isUnread, PLACES, type RouteInSource } from "../../../cases/format/plugin-source.ts";
import type { ViolationCode } from "../../../cases/format/vocabulary.ts";
import { type Request, violates } from "../observe/calls.ts";
import type { ObservedCase } from "../observe/case.ts";
import type { Sighting } from "./check.ts";

/** Its `fact` has no file or line, so that a baseline outlives an edit of the plugin. */
type Breach = Sighting & { code: ViolationCode };

export function inSource({ source }: ObservedCase, request: Request): RouteInSource | undefined {
  return violates(request, "unknown-route", "wrong-method")
    ? undefined
    : source?.routes.find(({ route }) => route === request.route);
}

export function* breachesOfSource(observed: ObservedCase, request: Request): Generator<Breach> {
  const facts = inSource(observed, request);
  if (!facts) return;
  const { route, at, why } = facts;
  const breach = (code: ViolationCode, fact: string, received: string): Breach => ({
    code,
    fact,
    received,
    expected: "a request that the plugin's source reads",
    signature: route,
  });
  if (facts.status === "missing") {
    // Asking for a route that it may lack is how a server finds out which plugin it has.
    if (!request.isHousekeeping || observed.calls.some(({ own }) => own.includes(request)))
      yield breach("unknown-route", `The plugin's source has no ${route}.`, `${route}, but the plugin ${why} (${at}).`);
    return;
  }
  if (facts.takesOnlyForm && request.bodyKind === "json" && Object.keys(request.body).length > 0) {
    const fact = `${route} is sent JSON, and reads only a form`;
    yield breach("malformed-request", `${fact}.`, `${fact} (${at}).`);
  }
  const { params = [] } = observed.routes.find(({ path }) => path === route) ?? {};
  for (const place of PLACES) {
    const other = place === "query" ? "body" : "query";
    const { names = [] } = facts[place] ?? {};
    for (const name of Object.keys(request[place])) {
      // A text may be a form that was sent without its type.
      const mayBeForm =
        place === "body" &&
        request.bodyKind === "text" &&
        names.length > 0 &&
        String(request.body[TEXT_BODY]).includes("=");
      const isSettled =
        params.some((param) => param.name === name && param.ignored) ||
        request.violations.some(({ parameter, code }) => parameter === name && code.endsWith("-parameter"));
      if (mayBeForm || isSettled || !isUnread(facts, place, name)) continue;
      if (!facts[other]?.names.includes(name)) {
        const fact = `${route} never reads ${name} from the ${place}`;
        yield breach(
          "undeclared-parameter",
          `${fact}.`,
          `${fact} (${at}).${names[0] ? ` It reads ${names.join(", ")}.` : ""}`,
        );
      } else if (!Object.hasOwn(request[other], name)) {
        const fact = `${route} reads ${name} from the ${other}, not from the ${place}`;
        yield breach("misplaced-parameter", `${fact}.`, `${fact} (${at}).`);
      }
    }
  }
  // Where all routes decode twice, the fake does so too and has said what that does.
  if (!facts.decodesTwice || observed.source?.decodesQueryTwice) return;
  const given = observed.calls.flatMap(({ requests, args }) => (requests.includes(request) ? Object.values(args) : []));
  for (const [name, value] of new URLSearchParams(request.url.replace(/^[^?]*/, ""))) {
    if (request.violations.some(({ parameter }) => parameter === name)) continue;
    const fact = `${route} decodes its query twice, so it does not read ${name} as ${JSON.stringify(value)}`;
    if (/[%+&]/.test(value) && given.includes(value))
      yield breach("misread-value", `${fact}.`, `${fact} (${facts.decodesTwice}).`);
  }
}
